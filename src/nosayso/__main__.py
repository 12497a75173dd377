"""The `nosayso` program."""

import sys


def main() -> None:
    # A hook never meets the option parser, which is slow to import and whose exit status 2 an agent reads as "deny".
    if sys.argv[1:2] == ["hook"]:
        from nosayso import hook

        hook.main(sys.argv[2:])
    from nosayso import cli

    cli.main()


if __name__ == "__main__":
    main()
