// The page's side of the screen callback: actions wait in a queue, and one request is in flight at a time.
window.OutlierLab = (() => {
  const queue = [];
  let flying = null; // the entries of the request in flight
  let sent = 0;
  let shown = {};

  const lab = {
    session: {},
    /** Actions that the page carries out by itself, by name. */
    local: {},
    /** Called with each reply, the session before it, and the entries that it answers. */
    listeners: [],
    setProps: (id, props) => window.dash_clientside.set_props(id, props),
    base() {
      const config = JSON.parse(document.getElementById("_dash-config").textContent);
      return new URL(config.requests_pathname_prefix, location).href;
    },

    /** A newer entry with the same `gesture` replaces one that is still waiting. */
    send(action, { gesture = null, typing = null, notice = null } = {}) {
      if (action.do in lab.local) return lab.local[action.do](action);
      if (gesture && queue.at(-1)?.gesture === gesture) queue.pop();
      queue.push({ action, gesture, typing, notice });
      flush();
    },
    /** Makes the server send an area again, after the user has changed it in place. */
    redraw(area) {
      delete shown[area];
      flying?.stale.push(area);
    },
    alert(text) {
      lab.redraw("alert");
      lab.setProps("alert", { children: text });
    },
    notice: (text) => lab.setProps("notice", { children: text }),
    idle: () => [...(flying?.entries ?? []), ...queue].every(({ action }) => action.do === "poll"),

    callbackResolved(callback, result) {
      if (!result.error || callback.output !== "reply.data") return;
      const entries = land();
      if (entries.every(({ action }) => action.do === "poll")) {
        lab.alert("The server is not answering. Trying again…");
        setTimeout(() => lab.send({ do: "refresh" }), 2000);
      } else {
        const stated = result.error.status < 500 && result.error.html;
        lab.alert(stated || "The server did not answer, so that change was not made. Your earlier work is safe. Try again.");
        if (entries.some(({ action }) => action.do === "refresh")) setTimeout(() => lab.send({ do: "refresh" }), 2000);
      }
      shown = {};
      flush();
    },
  };

  function flush() {
    if (flying || !queue.length) return;
    const entries = queue.splice(0, 100);
    flying = { entries, stale: [], dimming: setTimeout(() => document.body.classList.add("slow"), 400) };
    document.body.classList.add("busy");
    const notice = entries.find((entry) => entry.notice)?.notice;
    if (notice) lab.notice(notice);
    const data = {
      number: ++sent,
      session: lab.session,
      actions: entries.map((entry) => entry.action),
      typing: entries.every((entry) => entry.typing === entries[0].typing) ? entries[0].typing : null,
      shown,
      look: lab.look(),
      origin: lab.base(),
    };
    lab.setProps("request", { data });
  }

  function land() {
    const { entries, stale, dimming } = flying;
    clearTimeout(dimming);
    flying = null;
    stale.forEach(lab.redraw);
    document.body.classList.remove("busy", "slow");
    if (entries.some((entry) => entry.notice)) lab.notice("");
    return entries;
  }

  function begin() {
    const [, link] = location.href.slice(lab.base().length).match(/^s\/([^/?#]+)/) ?? [];
    lab.send({ do: "start", link, draft: new URLSearchParams(location.search).get("analysis") });
  }

  function receive(reply) {
    if (!flying || reply.number !== sent) return;
    const before = lab.session;
    lab.session = reply.session;
    shown = reply.shown;
    const entries = land();
    const moved = before.analysis?.upload !== reply.session.analysis?.upload && entries[0].action.do !== "start";
    const address = lab.base() + reply.session.address;
    if (address !== location.href) history[moved ? "pushState" : "replaceState"](null, "", address);
    lab.listeners.forEach((listener) => listener(reply, before, entries));
    if (reply.pending && !queue.length) lab.send({ do: "poll" });
    flush();
  }

  lab.local.dismiss = () => lab.alert("");
  addEventListener("popstate", () => location.reload());

  window.dash_clientside ??= {};
  window.dash_clientside.outlierlab = {
    // Outside Dash's own update, which must end before the next request can start.
    receive: (reply) => void queueMicrotask(() => (reply ? receive(reply) : sent || begin())),
    dialogToggled(open) {
      if (open || !lab.session.dialog) return;
      queueMicrotask(() => {
        if (!lab.session.dialog) return;
        lab.redraw("modal");
        lab.send({ do: "dialog" });
      });
    },
  };
  return lab;
})();
