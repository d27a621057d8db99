import sys

from hit.cli import main

sys.exit(main())
