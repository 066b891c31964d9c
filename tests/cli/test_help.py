import click
import pytest
from click.testing import CliRunner

from grader.cli import main


def test_no_summary_in_the_list_of_commands_is_cut_off():
    listing = CliRunner().invoke(main, ["--help"], terminal_width=78).output

    assert "..." not in listing.partition("Commands:")[2]


@pytest.mark.parametrize("name", main.list_commands(click.Context(main)))
def test_each_command_has_an_example(name):
    assert "Example" in CliRunner().invoke(main, [name, "--help"]).output
