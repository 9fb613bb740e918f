import subprocess
import sys

import click


@click.command("install")
@click.argument("packages", metavar="PACKAGE...", nargs=-1)
@click.option(
    "-e",
    "--editable",
    multiple=True,
    metavar="DIR",
    help="Install a folder so that edits take effect at once.",
)
@click.option("-U", "--upgrade", is_flag=True, help="Upgrade what is installed already.")
def command(packages: tuple[str, ...], editable: tuple[str, ...], upgrade: bool) -> None:
    """Install plugins into Arena's own environment.

    A package is whatever pip takes: a name, a folder, a wheel or a git URL. Plugins are trusted
    code, like any Python package.
    """
    from arena.api.plugins import install

    install(packages, editable, upgrade)
    # Only a new process sees an editable install.
    subprocess.run([sys.executable, "-Pm", "arena", "plugins"])
