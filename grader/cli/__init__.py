"""The `grader` command. Each module of `commands` holds one command, imported only when it is run."""

from __future__ import annotations

import atexit
import gc
import importlib
import os
import pkgutil
from typing import Any

import click

from grader.cli import commands
from grader.errors import Refusal


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(importlib.import_module(f"{commands.__name__}.{name}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            raise click.ClickException(str(refusal.message)) from None
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            from grader import bank

            if fault := bank.authors_fault(error):
                raise click.ClickException(fault) from None
            raise


@click.group(cls=Commands, epilog="Example: grader generate forward-pass --seed 7")
@click.version_option(package_name="mlp-grader")
def main() -> None:
    """Quizzes and fair automatic marking for how neural networks compute."""
    # The arrays are tiny, so NumPy's own threads would only compete with other work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Freeing each object of a process that is ending takes up to 0.2 s.
    atexit.register(gc.freeze)
