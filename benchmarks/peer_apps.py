"""Two small Dash apps to measure the page against: `python -m benchmarks.peer_apps KIND PORT`.

"bare" redraws two constant figures, which is the least that Dash can do. "raw" sends a million rows to
`px.histogram` and `go.Box`, as most Dash apps would.
"""

import sys

import numpy as np
import plotly.graph_objects as go
from dash import Dash, Input, Output, dcc, html
from waitress import serve


def constant_figures(threshold: float) -> tuple[go.Figure, go.Figure]:
    title = {"title": str(threshold)}
    bars = [go.Bar(x=list(range(60)), y=[height % 17 for height in range(60)]) for _ in range(2)]
    boxes = [go.Box(y=[side], q1=[1], median=[2], q3=[3], orientation="h") for side in ("before", "after")]
    return go.Figure(boxes, title), go.Figure(bars, title)


def raw_figures(threshold: float) -> tuple[go.Figure, go.Figure]:
    import pandas as pd
    import plotly.express as px

    q1, q3 = np.quantile(_VALUES, [0.25, 0.75])
    after = _VALUES.clip(q1 - threshold * (q3 - q1), q3 + threshold * (q3 - q1))
    both = pd.DataFrame({"value": np.concatenate([_VALUES, after]), "side": np.repeat(["before", "after"], len(after))})
    boxes = go.Figure([go.Box(x=_VALUES, name="before"), go.Box(x=after, name="after")])
    return boxes, px.histogram(both, x="value", color="side", barmode="overlay", nbins=60)


_VALUES = 100 * np.random.default_rng().lognormal(sigma=0.8, size=10**6)

if __name__ == "__main__":
    app = Dash(__name__, health_endpoint="healthz")
    app.layout = html.Div([dcc.Input(id="threshold", type="number", value=1.5), dcc.Graph("boxes"), dcc.Graph("bars")])
    figures = {"bare": constant_figures, "raw": raw_figures}[sys.argv[1]]
    outputs = Output("boxes", "figure"), Output("bars", "figure")
    app.callback(*outputs, Input("threshold", "value"), prevent_initial_call=figures is raw_figures)(figures)
    serve(app.server, host="127.0.0.1", port=int(sys.argv[2]))
