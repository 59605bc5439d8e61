// Dash sends callbacks side by side, each with the State that it saw, so on a slow line one edit would undo another.
// Those that draw the page therefore go one at a time, in order, and read the stores when their turn comes.
((lab) => {
  lab.BOXES = ["threshold", "second-threshold"];
  lab.WORDS = ["note", "reason", "search"];
  const SHARED = ["analysis", "drawn", "look", "poll", ...lab.BOXES];
  const send = window.fetch.bind(window);
  const nothing = () => new Response(null, { status: 204 });
  const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
  const queue = []; // its first entry is under way

  /** The keys that wait for the last edit; see typing.js. */
  lab.heldKeys = () => queue.findLast((entry) => entry.keys)?.keys;

  window.fetch = (url, options) => {
    const call = String(url).includes("_dash-update-component") && JSON.parse(options.body);
    if (call && call.output.startsWith("grid.")) return insist(url, options);
    if (!call || !call.output.includes("drawn.data")) return send(url, options);
    return new Promise((resolve) => {
      const name = call.output + JSON.stringify(call.inputs[0].id);
      const [redraw, words] = [!call.output.includes("threshold.value@"), lab.WORDS.includes(call.inputs[0].id)];
      const earlier = queue.filter((entry) => entry.name === name);
      earlier.forEach((entry) => (entry.ignored = true)); // as Dash does, once a callback has been called again
      const entry = { url, options, call, name, redraw, words, resolve, calledAt: performance.now() };
      Object.assign(entry, { replaces: earlier.some(({ answered }) => !answered), keys: redraw || words ? null : [] });
      // Words are about what is on screen, so they go before the edits that are still to change it.
      queue.splice(words ? 1 : queue.length, 0, entry);
      if (queue.length === 1) work();
    });
  };

  async function work() {
    for (let entry; (entry = queue[0]); queue.shift()) {
      const boxes = lab.BOXES.map((id) => lab.read(id, "value"));
      entry.resolve(entry.ignored ? nothing() : await ask(entry));
      entry.answered = true;
      do await pause(0);
      while (lab.read("drawn", "data") !== lab.drawn); // until it is painted
      const { keys } = entry;
      for (let tries = 20; keys && tries && !lab.boxesShow(keys); tries--) await pause(10);
      entry.keys = null;
      if (keys) lab.typeHeld(keys, lab.BOXES.filter((id, place) => lab.read(id, "value") !== boxes[place]));
      if (keys?.length) await pause(50); // for Dash to report them
    }
  }

  async function ask({ url, options, call, redraw, words, replaces, calledAt }) {
    const echo = call.changedPropIds.every((cause) => /^(analysis\.data|.*threshold\.value)$/.test(cause));
    if (redraw && echo && !replaces && lab.isOnScreen()) return nothing(); // an answer has written the redrawing's Inputs
    for (const given of [...call.inputs, ...call.state].filter(({ id }) => SHARED.includes(id))) {
      given.value = lab.read(given.id, given.property);
    }
    let refusal = null;
    try {
      lab.calledAt = calledAt;
      const response = await (words ? insist : send)(url, { ...options, body: JSON.stringify(call) });
      if (response.status === 204) return response;
      if (response.ok) {
        const body = await response.json();
        return Object.assign(response, { json: async () => body });
      }
      if (response.headers.get("Content-Type")?.startsWith("text/plain")) refusal = await response.text();
    } catch {
      // The line is down.
    }
    lab.failed(refusal, !redraw);
    return nothing();
  }

  // For what must not be given up: typed words, and rows, since the grid asks for no more until it has an answer.
  async function insist(url, options) {
    for (let tries = 0; ; tries++) {
      const response = await send(url, options).catch(() => null);
      if (response && response.status < 502) {
        if (tries) lab.alert("");
        return response;
      }
      lab.alert("The server is not answering. Trying again…");
      await pause(2000);
    }
  }
})((window.OutlierLab ??= {}));
