"""The app as a Dash developer would extend it: with an ordinary callback, and with a tab in one file and one line."""

import sys

from dash import Input, Output, html
from waitress import serve

from outlierlab.app import create_app
from outlierlab.callbacks.tabs import TABS
from outlierlab.callbacks.tabs.tab import Tab


def draw(opened, look):
    return [
        html.P(f"{opened.focus.column} on a {'log' if opened.analysis.view.log else 'plain'} scale"),
        html.Button("Flip", id="flip"),
    ]


def register(page):
    @page.edit(Input("flip", "n_clicks"))
    def flip(opened):
        return opened.analysis.viewing(log=not opened.analysis.view.log)


if __name__ == "__main__":
    TABS.append(Tab("mine", "Mine", draw, register=register))
    app = create_app()
    app.layout.children.append(html.P(id="echo"))

    @app.callback(Output("echo", "children"), Input("threshold", "value"), Input("analysis", "data"))
    def echo(threshold, analysis):
        return analysis and f"{threshold} by {analysis['recipe']['steps'][0]['method']}"

    serve(app.server, host="127.0.0.1", port=int(sys.argv[1]), _quiet=True)
