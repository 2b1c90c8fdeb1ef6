// The duplicates under review, and what the user has chosen. Nothing here changes a file.

const idLines = (pairs) => pairs.map(([a, b]) => `${a.id} ${b.id}\n`).join("");

/** Copies, of which some may go; or else a pair that is only listed, such as two versions. */
class Group {
  constructor(first, areCopies) {
    Object.assign(this, { members: [first], areCopies });
  }

  get removed() { return this.members.filter(({ isKept }) => !isKept); }
  get saving() { return this.removed.reduce((sum, { bytes }) => sum + bytes, 0); }
  get gap() { return this.members.reduce((most, { row }) => Math.max(most, row?.gap ?? 0), 0); }
  /** A choice holds only for these very files. */
  get key() { return `keep ${this.members.map(({ id }) => id).sort().join()}`; }

  /** Returns false, and changes nothing, if no file would be left. What is in an archive stays. */
  keep(isKept) {
    if (!this.members.some(isKept)) return false;
    this.members.map((member) => isKept(member) || member.isInArchive).forEach((kept, i) => { this.members[i].isKept = kept; });
    return true;
  }

  store() {
    try {
      localStorage.setItem(this.key, this.members.filter(({ isKept }) => isKept).map(({ id }) => id).join());
    } catch {
      // The choice then lasts until the page is closed.
    }
  }

  restore() {
    const kept = localStorage.getItem(this.key)?.split(",");
    if (kept) this.keep(({ id }) => kept.includes(id));
  }

  /** Marks a member, with those of the same bytes, as not the same as the rest. Returns the way back. */
  async separate(member) {
    const before = this.members.map((one) => ({ ...one }));
    const rest = this.members.filter(({ contents }) => contents !== member.contents);
    if (rest.length === 0) throw new Error("These files have the same bytes. To keep both, mark each as kept.");
    const body = idLines([...new Map(rest.map((other) => [other.contents, [member, other]])).values()]);
    await ask("not-the-same", {}, { body });
    // The others were proved against the first, so without it none may go.
    if (rest[0] !== this.members[0] || !rest.some(({ isKept }) => isKept)) for (const other of rest) other.isKept = true;
    this.members = rest;
    return async () => {
      await ask("not-the-same", { undo: true }, { body });
      this.members = before;
    };
  }
}

function groupsOf({ rows, pairs }) {
  const groups = new Map();
  rows.forEach((row, i) => {
    const member = (side) => ({
      ...pairs[i][side], bytes: row[`${side}_bytes`], date: new Date(row[`${side}_modified`]), isInArchive: pairs[i][`${side}_in_archive`],
    });
    const key = row.group ?? `row ${i}`;
    if (!groups.has(key)) groups.set(key, new Group({ ...member("a"), isKept: true }, row.group !== null));
    groups.get(key).members.push({ ...member("b"), row, isKept: !pairs[i].redundant });
  });
  for (const group of groups.values()) if (group.areCopies) group.restore();
  return [...groups.values()];
}

/** Saves the paths of the files to remove, each read once more by the server. Returns a message. */
async function downloadRemovals(groups, onProgress) {
  const pairs = groups.flatMap((group) => {
    const kept = group.members.find(({ isKept }) => isKept);
    return group.removed.map((member) => [kept, member]);
  });
  const pieces = [];
  const batch = 50; // So that a request stays well within its time.
  for (let done = 0; done < pairs.length; done += batch) {
    onProgress(`Checking the files once more: ${done} of ${pairs.length}`);
    pieces.push(new Uint8Array(await (await request("redundant", {}, { body: idLines(pairs.slice(done, done + batch)) })).arrayBuffer()));
  }
  download("redundant.txt", "text/plain", ...pieces);
  const listed = pieces.reduce((sum, bytes) => sum + bytes.filter((byte) => byte === 10).length, 0);
  return `redundant.txt lists ${count(listed, "file")}. Nothing has been deleted.` + (listed === pairs.length ? ""
    : ` ${pairs.length - listed} were left out, since they or the kept files have changed, or their names hold line breaks.`);
}
