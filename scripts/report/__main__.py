"""What `sweepcheck report`, `compare` and `knockout` run. The first argument says which."""
import os
import sys

if __name__ == "__main__":
    if sys.hexversion < 0x030A0000:
        print("sweepcheck: this needs Python 3.10 or later; name one in SWEEPCHECK_PYTHON",
              file=sys.stderr)
        sys.exit(2)
    # Python put this folder on the path, where its modules would hide others of the same name.
    sys.path[0] = os.path.dirname(os.path.dirname(__file__))
    from report.command import main
    sys.exit(main(sys.argv[1:]))
