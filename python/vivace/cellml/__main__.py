"""python -m vivace.cellml FILE [--out HEADER]"""

import argparse
import sys
from pathlib import Path

from . import CellmlError, to_header

parser = argparse.ArgumentParser("python -m vivace.cellml", description="Write a CellML model as a plug-in's header.")
parser.add_argument("file", type=Path, metavar="FILE", help="a .cellml file")
parser.add_argument("--out", type=Path, metavar="HEADER", help="by default it is printed")
arguments = parser.parse_args()
try:
    header = to_header(arguments.file)
    if arguments.out:
        arguments.out.write_text(header)
    else:
        print(header, end="")
except (CellmlError, OSError) as error:
    print(error, file=sys.stderr)
    sys.exit(2)
