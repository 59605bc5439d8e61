import socket
import time

import psutil

from tests.hosting.visiting import Tab, csv_of

SECRET, SECRET_NAME = "987654", "Zebedee"
PAY = csv_of(pay=[*(n + 0.5 for n in range(1, 20)), int(SECRET)], who=[*"abcdefghijklmnopqrs", SECRET_NAME])
OTHER = csv_of(pay=[*(n + 0.25 for n in range(1, 20)), 500], who=list("abcdefghijklmnopqrst"))
NOT_AVAILABLE = "This analysis is not available"


def working(tab, content=PAY, name="pay.csv"):
    """With an IQR cap, which on PAY has its upper fence at 15.75 + 1.5 * 9.5 = 30."""
    tab = tab if isinstance(tab, Tab) else Tab.of(tab)
    return tab.upload(content, name).do("method", value="iqr").do("handling", value="cap")


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file() and path.stat().st_size)


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen."
        time.sleep(0.02)
    return found


def begun_part(server, tab, claim, size, sent):
    """An open connection that has announced a first part of `size` bytes and sent only `sent`."""
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=10)
    cookies = "; ".join(f"{name}={value}" for name, value in tab.http.cookies.items())
    head = f"PUT /uploads HTTP/1.1\r\nHost: localhost\r\nCookie: {cookies}\r\nContent-Length: {size}\r\n"
    connection.sendall(f"{head}X-Claim: {claim}\r\nX-Offset: 0\r\n\r\n".encode() + sent)
    return connection


def processes_of(server):
    main = psutil.Process(server.process.pid)
    return [main, *main.children()]


def large_csv(megabytes):
    return b"x,y\n" + b"1.25,2.5\n7.5,0.125\n" * int(megabytes * 2**20 / 19)
