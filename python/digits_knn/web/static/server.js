// Requests to `digits-knn draw`. A failure is an Error whose message is for the user.

/** The input is at fault, not the program. */
export class Refusal extends Error {}

export const settings = () => ask("GET", "/settings");
export const prepare = (method) => ask("POST", `/prepare?${new URLSearchParams(method)}`);
export const preview = (file) => ask("POST", "/preview", file);
export const read = (file, method) => ask("POST", `/read?${new URLSearchParams(method)}`, file);
export const correct = (image, digit) => ask("PUT", `/corrections/${digit}`, image);
export const takeBack = (image) => ask("DELETE", "/corrections", image);

async function ask(method, path, body) {
  let response, answer;
  try {
    response = await fetch(path, { method, body });
    answer = await response.json();
  } catch {
    throw new Error("no answer: is digits-knn draw still running?");
  }
  if (!response.ok) throw response.status === 400 ? new Refusal(answer.error) : new Error(answer.error);
  return answer;
}
