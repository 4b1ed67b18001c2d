"""`python -m exactfg` is the `exactfg` command."""

from exactfg.cli.main import main

if __name__ == "__main__":
    main(prog_name="exactfg")
