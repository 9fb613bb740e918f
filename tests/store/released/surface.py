"""What programs can rely on, as plain data: names, arguments, flags, hooks and results."""

import inspect

import click

import arena
import arena.drop7
import arena.testing
from arena.cli.main import arena as root_command
from arena.plugin import hooks


def names():
    """Each public name, with its members and the parameters that it takes."""
    return {
        f"{module.__name__}.{name}": _describe(getattr(module, name))
        for module in (arena, arena.drop7, arena.testing)
        for name in module.__all__
    } | {name: {} for name in vars(hooks) if name.startswith("arena_")}


def _describe(value):
    if inspect.isclass(value):
        return {name: {} for name in dir(value) if not name.startswith("_")}
    if not inspect.isfunction(value):
        return {}
    return {
        name: {
            "kind": each.kind.name,
            "position": None if each.kind == each.KEYWORD_ONLY else position,
            "default": "required" if each.default is each.empty else repr(each.default),
        }
        for position, (name, each) in enumerate(inspect.signature(value).parameters.items())
    }


def flags(group=root_command, path="arena"):
    """Each command's flags and arguments, and whether each must be given."""
    found, context = {}, click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            found |= flags(command, f"{path} {name}")
        else:
            options = [each for each in command.params if isinstance(each, click.Option)]
            found[f"{path} {name}"] = {flag: it.required for it in options for flag in it.opts}
    return found


def results(cli):
    """The JSON of every command that reads the store in this folder."""
    listed = arena.runs(generations=True)
    runs = [each.run for each in listed.runs]
    finished = [each.run for each in listed.runs if each.verdict != "unfinished"]
    return {
        "runs": listed.to_dict(),
        "show": {run: arena.show(run).to_dict() for run in runs},
        "export": {run: list(arena.export(run))[:3] for run in runs},
        "leaderboard": arena.leaderboard(*finished).to_dict(),
        "replay": cli("replay", runs[0]),
        "cohorts": cli("cohorts"),
        "verify": arena.verify().to_dict(),
    }


def keys(cli):
    """The keys of the other commands, whose values depend on the machine and its plugins."""
    return {
        "plan": _keys(cli("plan", "--spread", "1", "--effect", "1")),
        "sprt": _keys(cli("sprt", "--counts", "1,2,3", "--bounds", "0,5")),
        "check": _keys(cli("check", "lowest")),
        "freeze": _keys(cli("freeze", "kept", "lowest", "--db", "other.db")),
        "list": _keys(cli("list")),
        "plugins": _keys(cli("plugins")["plugins"][0] | {"supplies": {}}),
    }


def _keys(value):
    if isinstance(value, list):
        return _keys(value[0]) if value else {}
    return {key: _keys(item) for key, item in value.items()} if isinstance(value, dict) else {}
