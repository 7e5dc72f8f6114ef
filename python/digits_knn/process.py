"""Whether this process is the `digits-knn` command, which alone may change global settings."""

is_command = False
