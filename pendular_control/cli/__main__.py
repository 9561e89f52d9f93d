"""`python -m pendular_control.cli` is `pendular`."""

import sys

from pendular_control.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
