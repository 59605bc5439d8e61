"""The two plain pages, which need no script and no other file."""

from .templating import render


def message_page(heading: str, text: str, home: str) -> str:
    return render("plain.html", heading=heading, text=text, home=home)


def sign_in_page(problem: str) -> str:
    return render("plain.html", heading="Sign in", text=problem, home=None)
