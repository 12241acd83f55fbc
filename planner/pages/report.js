// Draws the report's maps on canvases, from the data that live_maps.py writes. Users' text goes only to textContent.
"use strict";

const data = JSON.parse(document.getElementById("maps").textContent);
const tip = document.getElementById("tip");
const MANY = 5000, DEEPEST = 200, REACH = 8;

// A layer's regions, largest first: each has its row, path and bounding box.
function regionsOf(layer) {
  if (layer.regions) return layer.regions;
  const byRow = new Map();
  let x = 0, y = 0, at = 0;
  layer.rings.forEach((length, ring) => {
    const row = layer.rows[ring];
    if (!byRow.has(row)) {
      byRow.set(row, { row, path: new Path2D(), left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity });
    }
    const region = byRow.get(row);
    for (let vertex = 0; vertex < length; vertex++) {
      x += layer.steps[at++];
      y += layer.steps[at++];
      if (vertex) region.path.lineTo(x, y); else region.path.moveTo(x, y);
      region.left = Math.min(region.left, x);
      region.right = Math.max(region.right, x);
      region.top = Math.min(region.top, y);
      region.bottom = Math.max(region.bottom, y);
    }
  });
  const size = (region) => (region.right - region.left) * (region.bottom - region.top);
  return (layer.regions = [...byRow.values()].sort((a, b) => size(b) - size(a)));
}

function hatching(pen, scale) {
  const tile = new OffscreenCanvas(6, 6), line = tile.getContext("2d");
  line.strokeStyle = "#9aa3ad";
  line.stroke(new Path2D("M-1 7L7 -1"));
  const pattern = pen.createPattern(tile, "repeat");
  pattern.setTransform(new DOMMatrix().scale(1 / scale));
  return pattern;
}

class LiveMap {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    this.map = data.maps[canvas.dataset.map];
    this.layer = data.layers[this.map.layer];
    this.regions = regionsOf(this.layer);
    const radii = this.map.radii;
    this.dots = radii ? this.regions.toSorted((a, b) => radii[b.row] - radii[a.row]) : this.layer.dimension ? [] : this.regions;
    this.picture = document.createElement("canvas");
    new ResizeObserver(() => this.fit()).observe(canvas);
    canvas.addEventListener("pointermove", (event) => this.moved(event));
    canvas.addEventListener("pointerdown", (event) => this.point(event));
    canvas.addEventListener("pointerleave", () => { tip.hidden = true; this.show(); });
    canvas.addEventListener("dblclick", (event) => this.zoom(event, event.shiftKey ? 1 / 3 : 3));
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(event, Math.exp(-Math.max(-100, Math.min(100, event.deltaY)) / 200));
    }, { passive: false });
    addEventListener("keydown", (event) => event.key === "Escape" && this.view !== this.home && this.fit());
  }

  // A view takes a point of the layer to (x + scale * its x, y + scale * its y), in CSS pixels.
  fit() {
    const [left, top, right, bottom] = this.map.frame, { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width) return;
    const scale = Math.min(width / (right - left), height / (bottom - top));
    this.view = this.home = { scale, x: (width - scale * (left + right)) / 2, y: (height - scale * (top + bottom)) / 2 };
    for (const canvas of [this.canvas, this.picture]) {
      canvas.width = width * devicePixelRatio;
      canvas.height = height * devicePixelRatio;
    }
    this.paint();
  }

  aim(pen) {
    const { scale, x, y } = this.view, ratio = devicePixelRatio;
    pen.setTransform(scale * ratio, 0, 0, scale * ratio, x * ratio, y * ratio);
    pen.lineJoin = "round";
  }

  // Circles keep their size on the screen, so that they come apart on zooming in and their legend stays true.
  dot({ row }) {
    const plain = Math.max(1.5, Math.min(5, 100 / Math.sqrt(this.regions.length)));
    const sized = this.map.radii && this.map.classes[row] >= 0;
    const radius = sized ? this.map.radii[row] * this.home.scale : plain;
    return [this.layer.anchors[2 * row], this.layer.anchors[2 * row + 1], radius / this.view.scale];
  }

  paint() {
    const pen = this.picture.getContext("2d"), { scale, x, y } = (this.painted = this.view);
    const { classes, colours, radii } = this.map, { dimension } = this.layer;
    pen.reset();
    this.aim(pen);
    const seen = this.regions.filter((r) => x + r.right * scale >= 0 && x + r.left * scale <= this.canvas.clientWidth
      && y + r.bottom * scale >= 0 && y + r.top * scale <= this.canvas.clientHeight);
    const hatched = hatching(pen, scale), crowded = seen.length > MANY;
    pen.lineWidth = (dimension === 1 ? 2 : crowded ? 0.4 : Math.min(0.8, 6 / Math.sqrt(seen.length) + 0.1)) / scale;
    for (const { row, path } of dimension ? seen : []) {
      const blank = classes[row] < 0, colour = blank ? "#9aa3ad" : radii ? "#eeede8" : colours[classes[row]];
      pen.fillStyle = blank ? hatched : colour;
      if (dimension === 2) pen.fill(path);
      pen.strokeStyle = blank || crowded || dimension === 1 ? colour : radii ? "#a9a79f" : "#3d485299";
      pen.stroke(path);
    }
    pen.globalAlpha = radii ? 0.72 : 1;
    for (const region of this.dots) {
      const blank = classes[region.row] < 0, [atX, atY, radius] = this.dot(region);
      if ((blank && dimension) || !radius) continue;
      pen.beginPath();
      pen.arc(atX, atY, radius, 0, 2 * Math.PI);
      pen.fillStyle = blank ? hatched : colours[classes[region.row]];
      pen.fill();
      pen.strokeStyle = radii && !blank ? "#fff" : "#3d4852";
      pen.lineWidth = Math.min(0.6 / scale, radius / 6);
      if (!crowded) pen.stroke();
    }
    this.show();
    this.canvas.dataset.painted = scale / this.home.scale;
  }

  // The last painting, stretched to the present view. It is painted anew once the view rests.
  show(region) {
    if (!this.painted) return;
    const { pen, view, painted } = this, grown = view.scale / painted.scale, ratio = devicePixelRatio;
    pen.reset();
    pen.setTransform(grown, 0, 0, grown, (view.x - painted.x * grown) * ratio, (view.y - painted.y * grown) * ratio);
    pen.drawImage(this.picture, 0, 0);
    if (!region) return;
    this.aim(pen);
    pen.lineWidth = 2 / view.scale;
    if (this.dots.length) pen.arc(...this.dot(region), 0, 2 * Math.PI);
    pen.stroke();
    pen.stroke(region.path);
  }

  look(view) {
    this.view = view;
    tip.hidden = true;
    this.show();
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.paint(), 120);
  }

  zoom({ offsetX, offsetY }, by) {
    const { scale, x, y } = this.view, grown = Math.min(by, DEEPEST * this.home.scale / scale);
    const nearer = { scale: scale * grown, x: offsetX - (offsetX - x) * grown, y: offsetY - (offsetY - y) * grown };
    this.look(nearer.scale > this.home.scale * 1.001 ? nearer : this.home);
  }

  moved(event) {
    if (!(event.buttons & 1) || this.view === this.home) return this.point(event);
    this.look({ ...this.view, x: this.view.x + event.movementX, y: this.view.y + event.movementY });
  }

  regionAt(pixelX, pixelY) {
    const { pen, view: { scale } } = this, x = (pixelX - this.view.x) / scale, y = (pixelY - this.view.y) / scale;
    const reach = this.layer.dimension === 2 ? 0 : REACH / scale;
    pen.save();
    pen.resetTransform();
    pen.lineWidth = 2 * reach;
    const holds = (r) => (reach ? pen.isPointInStroke(r.path, x, y) : pen.isPointInPath(r.path, x, y));
    const found = this.layer.dimension && this.regions.findLast(
      (r) => r.left - reach <= x && x <= r.right + reach && r.top - reach <= y && y <= r.bottom + reach && holds(r));
    pen.restore();
    if (found) return found;
    let nearest, least = Infinity;
    for (const region of this.dots) {
      const [atX, atY, radius] = this.dot(region), away = Math.hypot(x - atX, y - atY);
      if (away <= Math.max(radius, reach) && away < least) [nearest, least] = [region, away];
    }
    return nearest;
  }

  point(event) {
    const region = this.view && this.regionAt(event.offsetX, event.offsetY);
    this.show(region);
    tip.hidden = !region;
    if (!region) return;
    const { row } = region, { names, coverage } = this.layer, { texts, classes, unit } = this.map;
    const lines = [names ? names[row] : `Row ${row + 1}`, classes[row] < 0 ? texts[row] : `${unit}: ${texts[row]}`];
    if (coverage && coverage[row] < 100) lines.push(`${coverage[row]}% covered by the sources`);
    tip.textContent = lines.join("\n");
    tip.style.left = "0";
    tip.style.left = `${Math.min(event.clientX + 14, document.documentElement.clientWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
  }
}

// One map at a time, so that the page can be read while large ones are drawn.
(async () => {
  for (const canvas of document.querySelectorAll("canvas[data-map]")) {
    await new Promise((resume) => setTimeout(resume, 30));
    new LiveMap(canvas);
  }
})();
