// Talks to the server, one request at a time: see servers/editor/session.h.

export class Connection {
  // `receive(reply, request)` gets each state; `lose(text)` is called where none came.
  constructor(receive, lose) {
    Object.assign(this, { receive, lose, queue: [], current: null, busy: false });
    this.seen = { revision: 0, reading: 0 };
    this.lastGesture = null; // of the change that made the latest revision
  }

  // The changes of one `gesture`, such as a drag, are undone together, and one that is still
  // waiting gives way to the next. `answered(reply)` is called just before `receive`.
  send(request, { gesture = null, answered = null } = {}) {
    const waiting = this.queue[this.queue.length - 1];
    if (gesture && waiting && waiting.gesture === gesture) this.queue.pop();
    this.queue.push({ request, gesture, answered });
    if (!this.busy) this.work();
  }

  // Whether a change is still to be sent or answered.
  get isChanging() {
    return [this.current, ...this.queue].some((next) => next && next.request.action === "change");
  }

  async work() {
    this.setBusy(true);
    try {
      while (this.queue.length) await this.exchange(this.queue.shift());
    } finally {
      this.setBusy(false);
    }
  }

  setBusy(busy) {
    this.busy = busy;
    document.body.toggleAttribute("data-busy", busy);
  }

  async post(body) {
    try {
      const response = await fetch("api", { method: "POST", body: JSON.stringify(body) });
      if (response.ok) return await response.json();
      this.lose(await response.text());
    } catch (error) {
      this.lose("The editor does not answer. If 'pnet edit' has ended, start it again.");
    }
    return null;
  }

  async exchange({ request, gesture, answered }) {
    const merge = gesture !== null && gesture === this.lastGesture;
    this.current = { request };
    const reply = await this.post({ ...request, ...this.seen, merge });
    this.current = null;
    if (!reply) this.seen.revision = 0; // so that the next poll brings the whole state
    if (!reply || !reply.revision) return;
    // What is waiting was meant for a model that is gone.
    if (reply.failure || reply.reading !== this.seen.reading) {
      this.queue = this.queue.filter((next) => next.request.action === "view");
    }
    // A refused number is gone from its box, so the user should see why before anything is saved.
    if (reply.refusal && request.change.setting !== "row") {
      this.queue = this.queue.filter((next) => next.request.action !== "save");
    }
    if (reply.revision !== this.seen.revision) this.lastGesture = reply.failure ? null : gesture;
    this.seen = { revision: reply.revision, reading: reply.reading };
    if (answered) answered(reply);
    this.receive(reply, request);
  }
}
