"""The command line. Each module in `commands` is one command, and imports its work lazily."""

import atexit
import gc
import sys
import warnings
from importlib import import_module
from pkgutil import iter_modules

import typer

from mdabench.harness.cli import commands
from mdabench.harness.errors import InputError


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Compare miRNA-disease association predictors fairly.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in iter_modules(commands.__path__):
        app.command(module.name)(import_module(f"{commands.__name__}.{module.name}").command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0 on success, 1 if a fit or a check failed, and 2 on bad usage or input."""
    # By default a quarter of a short command goes to searching imported modules for garbage.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        build_app()(arguments, prog_name="mdabench")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError as error:
        print(f"Error: The data do not fit in memory. {error}".strip(), file=sys.stderr)
        sys.exit(2)
