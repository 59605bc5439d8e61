// Dash sends callbacks side by side, each with the State that it saw, so on a slow line one edit would undo another.
// Those that draw the page therefore go one at a time, in order, and read the stores when their turn comes.
((lab) => {
  const SHARED = ["analysis", "drawn", "look", "poll", "threshold", "second-threshold"];
  const send = window.fetch.bind(window);
  const waiting = new Map();
  const nothing = () => new Response(null, { status: 204 });
  let last = Promise.resolve();

  window.fetch = (url, options) => {
    const call = String(url).includes("_dash-update-component") && JSON.parse(options.body);
    if (call && call.output.startsWith("grid.")) return insist(url, options);
    if (!call || !call.output.includes("drawn.data")) return send(url, options);
    // Dash ignores the answer to a call once the same callback has been called again.
    const name = call.output + JSON.stringify(call.inputs[0].id);
    const replaces = waiting.has(name);
    waiting.set(name, call);
    const answer = last.then(() => (waiting.get(name) === call ? ask(url, options, call, replaces) : nothing()));
    answer.then(() => waiting.get(name) === call && waiting.delete(name));
    last = answer.then(() => new Promise(setTimeout)); // by when Dash has applied it
    return answer;
  };

  // The grid asks for no more rows until it has an answer.
  const insist = (url, options) =>
    send(url, options).catch(() => new Promise((done) => setTimeout(done, 2000)).then(() => insist(url, options)));

  async function ask(url, options, call, replaces) {
    for (const given of [...call.inputs, ...call.state].filter(({ id }) => SHARED.includes(id))) {
      given.value = lab.read(given.id, given.property);
    }
    const redraw = !call.output.includes("threshold.value@");
    const echo = call.changedPropIds.every((cause) => /^(analysis\.data|.*threshold\.value)$/.test(cause));
    if (redraw && echo && !replaces && lab.isOnScreen()) return nothing(); // an answer has set off the redrawing's own Inputs
    let refusal = null;
    lab.askedAt = performance.now();
    try {
      const response = await send(url, { ...options, body: JSON.stringify(call) });
      if (response.status === 204) return response;
      if (response.ok) return Object.assign(response, { json: ((body) => async () => body)(await response.json()) });
      if (response.headers.get("Content-Type")?.startsWith("text/plain")) refusal = await response.text();
    } catch {
      // The line is down.
    }
    lab.failed(refusal, !redraw);
    return nothing();
  }
})((window.OutlierLab ??= {}));
