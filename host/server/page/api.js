// Asking the server.

const token = new URLSearchParams(location.search).get("token");

/** Returns the response. Throws an Error with the server's message. Empty parameters are left out. */
async function request(path, parameters = {}, { body, signal } = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  const response = await fetch(`api/${path}?${query}`, {
    method: body === undefined ? "GET" : "POST", headers: { Authorization: `Bearer ${token}` }, body, signal,
  }).catch((error) => {
    throw signal?.aborted ? error : new Error(`The server does not answer${body instanceof File ? ", or the file cannot be read" : ""}.`);
  });
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? response.statusText);
  return response;
}

const ask = async (...words) => (await request(...words)).json();

/** A subject is a model of the index, or else has a `file` from the user's disk, which is sent each time. */
const askAbout = (subject, operation, parameters, signal) => (subject.file
  ? ask(operation === "neighbors" ? "query" : operation, { ...parameters, name: subject.name }, { body: subject.file, signal })
  : ask(`models/${subject.id}/${operation}`, parameters, { signal }));

const waiting = (text) => html("div", { class: "panel empty waiting", role: "status" }, text);
const failure = (error) => html("div", { class: "panel empty failure", role: "alert" }, error.message);

/** A place on the page that shows what the latest of its loads gives. */
class Slot {
  constructor(attributes = {}) {
    this.node = html("div", attributes);
  }

  /** `make` gets a signal that tells when its result is no longer wanted. */
  async load(make) {
    this.stop();
    const { signal } = (this.controller = new AbortController());
    this.node.setAttribute("aria-busy", true);
    const elements = await make(signal).catch(failure);
    if (signal.aborted) return;
    show(this.node, elements);
    this.node.removeAttribute("aria-busy");
  }

  stop() {
    this.controller?.abort();
  }
}

// A browser has six connections to a server, so pictures take three and leave the rest for questions.
const pictureLine = { images: [], active: 0 };

async function loadPictures() {
  if (pictureLine.active >= 3) return;
  ++pictureLine.active;
  while (pictureLine.images.length > 0) {
    const [node, id] = pictureLine.images.shift();
    if (!node.isConnected) continue;
    try {
      node.src = URL.createObjectURL(await (await request(`models/${id}/picture`, { side: 256 })).blob());
      node.decode().catch(() => {}).then(() => URL.revokeObjectURL(node.src));
    } catch (error) {
      fill(node, { class: "absent", alt: "No picture", title: error.message }, []);
    }
    node.removeAttribute("aria-busy");
  }
  --pictureLine.active;
}

function pictureOf({ id }) {
  const node = fill(image(blankImage), { "aria-busy": true }, []);
  setTimeout(() => { // By then it is on the page.
    pictureLine.images.push([node, id]);
    loadPictures();
  });
  return node;
}
