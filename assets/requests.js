// Dash sends callbacks side by side, each with the State that it saw, so on a slow line one edit would undo another.
// Those that draw the page therefore go one at a time, in order, and read the stores when their turn comes.
((lab) => {
  const BOXES = (lab.BOXES = ["threshold", "second-threshold"]);
  const SHARED = ["analysis", "drawn", "look", "poll", ...BOXES];
  const send = window.fetch.bind(window);
  const waiting = new Map();
  const nothing = () => new Response(null, { status: 204 });
  let last = Promise.resolve();

  const keyAt = {};
  document.addEventListener("input", ({ target }) => (keyAt[target.id] = performance.now()), true);
  lab.typedSince = (id, time) => keyAt[id] > time;

  window.fetch = (url, options) => {
    const call = String(url).includes("_dash-update-component") && JSON.parse(options.body);
    if (call && call.output.startsWith("grid.")) return insist(url, options);
    if (!call || !call.output.includes("drawn.data")) return send(url, options);
    // Dash ignores the answer to a call once the same callback has been called again.
    const name = call.output + JSON.stringify(call.inputs[0].id);
    const entry = { call, calledAt: performance.now(), replaces: waiting.has(name) };
    waiting.set(name, entry);
    const answer = last.then(() => (waiting.get(name) === entry ? ask(url, options, entry) : nothing()));
    answer.then(() => waiting.get(name) === entry && waiting.delete(name));
    last = answer.then(() => new Promise(setTimeout)); // by when Dash has applied it
    return answer;
  };

  // For what must not be given up: typed words, and rows, since the grid asks for no more until it has an answer.
  async function insist(url, options) {
    for (let tries = 0; ; tries++) {
      const response = await send(url, options).catch(() => null);
      if (response && response.status < 502) {
        if (tries) lab.alert("");
        return response;
      }
      lab.alert("The server is not answering. Trying again…");
      await new Promise((done) => setTimeout(done, 2000));
    }
  }

  async function ask(url, options, { call, calledAt, replaces }) {
    const redraw = !call.output.includes("threshold.value@");
    const echo = call.changedPropIds.every((cause) => /^(analysis\.data|.*threshold\.value)$/.test(cause));
    if (redraw && echo && !replaces && lab.isOnScreen()) return nothing(); // an answer has written the redrawing's Inputs
    // A threshold that is typed after an edit was asked for is left to the redrawing that follows it.
    const typedLater = (id) => !redraw && BOXES.includes(id) && lab.typedSince(id, calledAt);
    for (const given of [...call.inputs, ...call.state].filter(({ id }) => SHARED.includes(id))) {
      const { id, property } = given;
      given.value = typedLater(id) ? lab.read("drawn", "data").session.boxes[BOXES.indexOf(id)] : lab.read(id, property);
    }
    let refusal = null;
    try {
      lab.calledAt = calledAt;
      const words = ["note", "reason"].includes(call.inputs[0].id);
      const response = await (words ? insist : send)(url, { ...options, body: JSON.stringify(call) });
      if (response.status === 204) return response;
      if (response.ok) {
        const body = await response.json();
        BOXES.filter(typedLater).forEach((id) => delete body.response[id]);
        return Object.assign(response, { json: async () => body });
      }
      if (response.headers.get("Content-Type")?.startsWith("text/plain")) refusal = await response.text();
    } catch {
      // The line is down.
    }
    lab.failed(refusal, !redraw);
    return nothing();
  }
})((window.OutlierLab ??= {}));
