"""The `weidc` command. Each subcommand parses its options and calls one function."""

import typer

from . import cutting, scoring, studying, training, wobert
from .common import WITH_OVERRIDES

app = typer.Typer(
    name="weidc",
    help="Chinese word segmentation with WeiDC taggers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(cutting.cut)
app.command()(scoring.evaluate)
app.command()(training.convert)
app.command(context_settings=WITH_OVERRIDES)(training.train)
app.command()(training.label)
app.command()(training.export)
app.command()(training.package)
app.command()(studying.explain)
app.command()(studying.curves)
app.command(context_settings=WITH_OVERRIDES)(studying.experiment)
app.add_typer(wobert.app, name="wobert")
