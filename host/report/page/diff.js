// Two versions side by side in 3D, under one camera, coloured by the gap between them.

const sharedText = (share, isWhole) => `${isWhole ? "100" : Math.min(99.9, 100 * share).toFixed(1)}%`;

/** Draws one surface, or two side by side, into one canvas. Throws if the browser has no WebGL. */
class Viewer {
  constructor(surfaces) {
    this.renderer = new THREE.WebGLRenderer({ antialias: true, preserveDrawingBuffer: true });
    this.renderer.setPixelRatio(devicePixelRatio);
    this.renderer.setClearColor(0xffffff);
    this.canvas = this.renderer.domElement;
    const material = () => new THREE.MeshPhongMaterial({
      vertexColors: THREE.VertexColors, flatShading: true, side: THREE.DoubleSide, specular: 0x080808,
    });
    this.materials = [material(), material()];
    this.whole = new THREE.Box3();
    this.outline = new THREE.Box3();
    this.sides = surfaces.map((surface) => this.sceneOf(surface));
    this.radius = this.whole.getSize(new THREE.Vector3()).length() / 2;

    this.camera = new THREE.OrthographicCamera(-1, 1, 1, -1, 0, 8 * this.radius);
    this.camera.up.set(0, 0, 1);
    this.camera.position.set(0.55, -0.65, 0.52);
    this.controls = new THREE.OrbitControls(this.camera, this.canvas);
    Object.assign(this.controls, { screenSpacePanning: true, enableKeys: false });
    this.controls.addEventListener("change", () => this.draw());
    this.observer = new ResizeObserver(() => this.draw());
    this.observer.observe(this.canvas);
    this.goTo(null);
  }

  /** Null if the browser cannot draw it. */
  static of(surfaces) {
    try {
      return new Viewer(surfaces);
    } catch {
      return null;
    }
  }

  sceneOf({ points, colours, triangles, unchanged = 0 }) {
    const geometry = new THREE.BufferGeometry();
    geometry.setAttribute("position", new THREE.BufferAttribute(unpack(Float32Array, points), 3));
    const plain = () => new Uint8Array(geometry.attributes.position.array.length).map((_, i) => [150, 182, 222][i % 3]);
    geometry.setAttribute("color", new THREE.BufferAttribute(colours ? unpack(Uint8Array, colours) : plain(), 3, true));
    geometry.setIndex(new THREE.BufferAttribute(unpack(Uint32Array, triangles), 1));
    geometry.addGroup(0, 3 * unchanged, 0);
    geometry.addGroup(3 * unchanged, geometry.index.count - 3 * unchanged, 1);
    geometry.computeBoundingBox();
    this.whole.union(geometry.boundingBox);
    const lamp = new THREE.DirectionalLight(0xffffff, 0.55);
    const marker = new THREE.Box3Helper(this.outline, new THREE.Color(0x1b2738));
    const scene = new THREE.Scene().add(new THREE.Mesh(geometry, this.materials),
      new THREE.AmbientLight(0xffffff, 0.5), lamp, marker);
    return { scene, lamp, marker };
  }

  /** Fills the view with a box, or with the whole part. */
  goTo(box) {
    const shown = box ?? this.whole;
    const reach = shown.getSize(new THREE.Vector3()).length() / 2;
    const direction = this.camera.position.clone().sub(this.controls.target).setLength(4 * this.radius);
    shown.getCenter(this.controls.target);
    this.camera.position.copy(this.controls.target).add(direction);
    this.camera.zoom = box ? Math.max(1, this.radius / Math.max(2.2 * reach, this.radius / 2000)) : 1;
    this.outline.copy(shown).expandByScalar(reach / 10);
    for (const { marker } of this.sides) marker.visible = box !== null;
    this.controls.update();
    this.draw();
  }

  seeThrough(isOn) {
    Object.assign(this.materials[0], { transparent: isOn, opacity: isOn ? 0.18 : 1, depthWrite: !isOn });
    this.draw();
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === 0) return;
    const { renderer, camera } = this;
    if (renderer.getSize(new THREE.Vector2()).manhattanDistanceTo({ x: width, y: height }) > 0)
      renderer.setSize(width, height, false);
    const part = Math.ceil(width / this.sides.length); // A column that neither side draws would be black.
    const step = this.radius / Math.min(part, height);
    Object.assign(camera, { left: -step * part, right: step * part, top: step * height, bottom: -step * height });
    camera.updateProjectionMatrix();
    renderer.setScissorTest(true);
    this.sides.forEach(({ scene, lamp }, side) => {
      lamp.position.set(-0.35, 0.5, 1).applyQuaternion(camera.quaternion);
      renderer.setViewport(side * part, 0, part, height);
      renderer.setScissor(side * part, 0, part + 1, height + 1);
      renderer.render(scene, camera);
    });
  }

  /** A browser allows only a few drawing contexts at once. */
  close() {
    this.observer.disconnect();
    this.controls.dispose();
    this.renderer.forceContextLoss();
  }
}

const canvasOf = (viewer) => viewer?.canvas ?? html("div", { class: "empty" }, "This browser cannot draw in 3D, since WebGL is off.");

function gapLegend({ legend, range: largest }) {
  const [deepRed, paleRed, grey, paleBlue, deepBlue] = legend.map((colour) => `rgb(${colour})`);
  const swatch = (background) => html("i", { style: `background: ${background}` });
  const ramp = (title, colours, labels) => html("div", {}, html("b", {}, title),
    swatch(`linear-gradient(to right, ${colours})`), html("span", {}, labels.map((label) => html("span", {}, label))));
  const same = html("div", { class: "same" }, html("b", {}, "The same"), swatch(grey));
  const marks = [largest, largest / 2, 0].map(millimetres);
  return html("div", { class: "gap-legend" }, largest === 0 ? same
    : [ramp("Removed in B", [deepRed, paleRed], marks), same, ramp("Added in B", [paleBlue, deepBlue], [...marks].reverse())]);
}

/** Returns the elements, and what frees the viewer. */
function diffElements(names, scene) {
  const { regions, regionCount, origin } = scene;
  const viewer = Viewer.of(scene.surfaces); // Without it, the regions' list is still of use.
  const seeThrough = html("input", { type: "checkbox", change: () => viewer?.seeThrough(seeThrough.checked) });
  function goTo(chosen) {
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", i === chosen));
    seeThrough.checked = chosen !== null; // The region may lie inside or behind.
    if (!viewer) return;
    const vector = (values) => new THREE.Vector3(...values);
    viewer.seeThrough(seeThrough.checked);
    viewer.goTo(chosen === null ? null : new THREE.Box3().setFromCenterAndSize(
      vector(regions[chosen].place).sub(vector(origin)), vector(regions[chosen].size)));
  }
  const triple = (values, between) => values.map((value) => Number(value.toFixed(2))).join(between);
  const buttons = regions.map(({ added, gap, place, size }, i) => html("button", { class: "region", click: () => goTo(i) },
    html("b", { class: added ? "added" : "removed" }, added ? "Added" : "Removed"), ` ${millimetres(gap)}`,
    html("small", {}, `${triple(size, " × ")} mm at ${triple(place, ", ")}`)));

  const elements = [
    html("div", { class: "tiles" },
      tile("Largest gap", millimetres(scene.gap), regionCount === 0 ? "only meshing and rounding" : "between the surfaces"),
      tile("Shared", sharedText(scene.shared, regionCount === 0), "of the area coincides"),
      tile("Regions", regionCount.toLocaleString("en"), regionCount > regions.length ? `${regions.length} are listed` : "of change"),
      scene.scale === 1 && !scene.mirrored ? null
        : tile("B is laid on A", `× ${Number(scene.scale.toPrecision(5))}`, scene.mirrored ? "as a mirror image" : "scaled")),
    html("div", { class: "diff" },
      html("section", { class: "panel" },
        html("div", { class: "captions" }, names.map((name, i) => html("div", {}, html("b", {}, "AB"[i]), " ", name))),
        canvasOf(viewer),
        gapLegend(scene),
        html("div", { class: "toolbar" }, html("button", { click: () => goTo(null) }, "Whole part"),
          html("label", {}, seeThrough, " See through what is the same"),
          html("span", { class: "note" }, "Drag to turn, scroll to zoom, right-drag to move."))),
      regionCount === 0 ? null : html("section", { class: "panel regions" }, html("h3", {}, "Regions"), buttons))];
  return { elements, close: () => viewer?.close() };
}

views.diff = ({ names, scene }) =>
  [lead("B is laid on A by what they have in common. Places are in A's axes."), diffElements(names, scene).elements];
