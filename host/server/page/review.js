// Reviewing duplicates, one group at a time.

const reviewKeys = [["↓ ↑", "next and previous group"], ["→ ←", "select a file"], ["Enter", "keep only this one"],
  ["Space", "keep or remove it"], ["C", "compare"], ["N", "not the same"], ["U", "undo that"]];

class Review {
  constructor(groups) {
    Object.assign(this, { groups, filters: {}, showsCopies: groups.some((group) => group.areCopies), order: 0, undos: [], memberLimit: 48 });
    this.orders = [["Space saved", (group) => -group.saving], ["Largest gap", (group) => -group.gap], ["Smallest gap", (group) => group.gap]];
    [this.totals, this.message, this.list, this.current] = [html("p", { class: "lead totals" }), html("p", { class: "message", role: "status" }),
      html("section", { class: "panel group-list" }), html("section", { class: "panel current" })];
    this.saveButton = html("button", { class: "primary", click: () => this.attempt(() => this.save()) }, "Download the list");
    this.arrange();
    this.elements = [this.totals,
      html("div", { class: "toolbar" },
        choice("Show", ["Copies", "Changed and other pairs"], this.showsCopies ? 0 : 1, (chosen) => { this.showsCopies = chosen === 0; this.arrange(); }),
        choice("Order", this.orders.map(([title]) => title), 0, (chosen) => { this.order = chosen; this.arrange(); }),
        filterBox("Name", this.filters, "words", { class: "short" }, () => this.arrange()), this.saveButton),
      this.message, html("div", { class: "review" }, this.current, this.list),
      html("p", { class: "note keys" }, reviewKeys.map(([keys, words]) => html("span", {}, html("kbd", {}, keys), " ", words)))];
  }

  get group() { return this.shown[this.at]; }
  get member() { return this.group.members[this.selected]; }

  arrange(group = null) {
    const words = (this.filters.words ?? "").toLowerCase().split(/\s+/);
    const matches = ({ name }) => words.every((word) => name.toLowerCase().includes(word));
    this.shown = this.groups.filter(({ members, areCopies }) => members.length > 1 && areCopies === this.showsCopies && members.some(matches))
      .map((one) => [this.orders[this.order][1](one), one]).sort(([a], [b]) => a - b).map(([, one]) => one);
    this.goTo(this.shown.indexOf(group));
  }

  goTo(at) {
    this.at = Math.max(0, Math.min(at, this.shown.length - 1));
    this.selected = 1;
    this.pictures = new Map();
    this.draw();
  }

  select(member) {
    this.selected = Math.max(0, Math.min(member, this.group.members.length - 1));
    this.draw();
    this.current.querySelector(".selected").scrollIntoView({ block: "nearest" });
  }

  card(member, i) {
    const { row, isKept } = member;
    if (!this.pictures.get(member.id)?.isConnected) this.pictures.set(member.id, pictureOf(member));
    return modelCard(member.name, this.pictures.get(member.id),
      { class: `card ${isKept ? "kept" : "removed-file"} ${i === this.selected ? "selected" : ""}`, click: () => this.select(i) },
      dimensions(member.size), fileFacts(member.bytes, member.date),
      [this.group.areCopies ? tag(member.isInArchive ? "in an archive" : isKept ? "keep" : "remove", isKept ? "good" : "warning") : null,
        row ? tag(row.kind, "plain") : null], row && differenceText(row, row.kind === "changed"));
  }

  draw() {
    const copies = this.groups.filter(({ areCopies, members }) => areCopies && members.length > 1);
    const sum = (of) => copies.reduce((total, group) => total + of(group), 0);
    const removals = sum((group) => group.removed.length);
    this.saveButton.disabled = removals === 0;
    show(this.totals, `${count(copies.length, "group")} of copies. The list has ${count(removals, "file")} to remove, `,
      `of ${fileSize(sum((group) => group.saving))}. Nothing here deletes or changes a model.`);
    this.list.hidden = !this.group;
    if (!this.group) return void show(this.current, html("div", { class: "empty" }, "There are none."));

    const { members, areCopies } = this.group;
    const start = this.selected - (this.selected % this.memberLimit);
    const action = (text, key) => html("button", { click: () => this.press(key) }, text);
    show(this.current,
      html("div", { class: "toolbar" }, html("h3", {}, `${areCopies ? "Group" : "Pair"} ${(this.at + 1).toLocaleString("en")} of ${this.shown.length.toLocaleString("en")}`),
        html("div", { class: "pager" }, action("Previous", "ArrowUp"), action("Next", "ArrowDown"))),
      html("div", { class: "grid" }, members.slice(start, start + this.memberLimit).map((member, i) => this.card(member, start + i))),
      html("div", { class: "toolbar actions" }, areCopies ? [action("Keep only this", "Enter"), action(this.member.isKept ? "Remove" : "Keep", " ")] : null,
        action("Compare", "c"), action("Not the same", "n"), this.undos.length > 0 ? action("Undo", "u") : null,
        html("div", { class: "pager" }, pageButtons(start, this.memberLimit, members.length, (first) => this.select(first)))));
    const first = Math.max(0, Math.min(this.at - 3, this.shown.length - 10));
    show(this.list, this.shown.slice(first, first + 10).map((group, i) =>
      html("button", { class: "region", "aria-pressed": first + i === this.at, click: () => this.goTo(first + i) },
        wrapping(group.members[0].name.split("/").at(-1)),
        html("small", {}, group.areCopies ? `${count(group.members.length, "file")}, saves ${fileSize(group.saving)}, ` : "", `gap ${millimetres(group.gap)}`))));
  }

  /** One at a time, so that a key that is held down cannot act on the next group unseen. */
  async attempt(act) {
    if (this.isBusy) return;
    this.isBusy = true;
    show(this.message).setAttribute("aria-busy", true);
    show(this.message, (await act().catch((error) => error.message)) ?? "").removeAttribute("aria-busy");
    this.isBusy = false;
  }

  save() {
    return downloadRemovals(this.groups, (text) => show(this.message, text));
  }

  choose(isKept) {
    if (!this.group.areCopies) return;
    show(this.message, this.group.keep(isKept) ? "" : "One file of a group has to stay.");
    this.group.store();
    this.draw();
  }

  async separate() {
    const { group, member } = this;
    this.undos.push([group, await group.separate(member)]);
    if (group.members.length < 2) this.shown = this.shown.filter((one) => one !== group);
    this.goTo(this.at);
    return `${member.name} is marked as not the same. From now on, duplicates leaves it out of this group.`;
  }

  async undo() {
    if (this.undos.length === 0) return "There is nothing to undo.";
    const [group, restore] = this.undos.at(-1);
    await restore();
    this.undos.pop();
    this.arrange(group);
    return "The mark is gone.";
  }

  /** Returns whether the key means something here. */
  press(key) {
    const { members } = this.group ?? {};
    const onGroup = members && {
      ArrowDown: () => this.goTo(this.at + 1), ArrowUp: () => this.goTo(this.at - 1),
      ArrowRight: () => this.select(this.selected + 1), ArrowLeft: () => this.select(this.selected - 1),
      Enter: () => this.choose((member) => member === this.member),
      " ": () => this.choose((member) => (member === this.member ? !member.isKept : member.isKept)),
      c: () => openComparison(members[0], members[this.selected || 1], members[this.selected || 1].row),
      n: () => this.attempt(() => this.separate()),
    };
    const act = { ...onGroup, u: () => this.attempt(() => this.undo()) }[key];
    act?.();
    return Boolean(act);
  }
}

/** It outlasts a visit to another view. */
let lastReview = null;

function duplicatesView() {
  const slot = new Slot();
  async function search(signal) {
    show(slot.node, waiting("Looking for duplicates…"));
    for (;;) {
      const found = await ask("duplicates", { details: true, wait: 1 }, { signal });
      if (found.rows) return Object.assign(new Review(groupsOf(found)), { skipped: found.skipped });
      show(slot.node, waiting(["Looking for duplicates. This reads every file once, and goes on if you leave this page.",
        html("p", {}, `${found.done.toLocaleString("en")}${found.total > 0 ? ` of ${found.total.toLocaleString("en")}` : ""} ${found.unit}`)]));
    }
  }
  const refresh = () => slot.load(async (signal) => {
    lastReview ??= await search(signal);
    const { skipped } = lastReview;
    lastReview.draw();
    return [lastReview.elements, html("div", { class: "toolbar" }, html("button", { click: () => { lastReview = null; refresh(); } }, "Search again"),
      skipped.length === 0 ? null : html("details", {}, html("summary", {}, `${count(skipped.length, "file")} could not be judged`),
        skipped.slice(0, 100).map(({ name, cause }) => html("div", {}, `${name}: ${cause}`))))];
  });
  refresh();

  const keydown = (event) => {
    const { key, target } = event;
    const isForTarget = target.matches("input, select") || (target.matches("button, a, summary") && (key === "Enter" || key === " "));
    const isRepeatedMark = event.repeat && !key.startsWith("Arrow");
    if (isForTarget || isRepeatedMark || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
    if (!lastReview?.press(key.length === 1 ? key.toLowerCase() : key)) return;
    event.preventDefault();
    document.activeElement.blur(); // Or the next Enter would go to a link or a button.
  };
  addEventListener("keydown", keydown);
  return { elements: [html("h2", {}, "Duplicates"), slot.node], close: () => { slot.stop(); removeEventListener("keydown", keydown); } };
}

function marksView() {
  const slot = new Slot();
  const refresh = (asking) => slot.load(async () => {
    const marks = await asking;
    if (marks.length === 0) return html("div", { class: "panel empty" }, "No pair is marked.");
    const undo = ({ a, b }) => { lastReview = null; refresh(ask("not-the-same", { undo: true }, { body: idLines([[a, b]]) })); };
    const pair = (mark) => html("section", { class: "panel" }, html("div", { class: "members" }, linkedCard(mark.a), linkedCard(mark.b)),
      html("button", { click: () => undo(mark) }, "Take the mark away"));
    return new PagedList({
      size: marks.length, pageSize: 24, textOf: (i) => `${marks[i].a.name} ${marks[i].b.name}`,
      render: (page) => html("div", { class: "groups" }, page.map((i) => pair(marks[i]))),
    }).elements();
  });
  refresh(ask("not-the-same"));
  return { elements: [html("h2", {}, "Not the same"), lead("These pairs are never listed as duplicates."), slot.node], close: () => slot.stop() };
}
