"""What any typer command costs."""

import typer


def main():
    pass


typer.run(main)
