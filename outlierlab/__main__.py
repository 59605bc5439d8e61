import sys

from outlierlab.cli import main

sys.exit(main())
