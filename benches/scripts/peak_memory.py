"""Run a command and print its peak memory. A child inherits its parent's peak, so this is small."""

import resource
import subprocess
import sys

subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(f"{peak * (1 if sys.platform == 'darwin' else 1024) / 1e6:.0f} MB")
