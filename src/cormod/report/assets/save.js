// Taking plots and lists out of the page.

const button = (text, onclick) => html("button", { type: "button", onclick }, text);

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name.replace(/[^\p{L}\p{N}.]+/gu, "-").replace(/^-/, "") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Unlike navigator.clipboard, this also works for a page that is served over plain HTTP. */
function copyText(text) {
  const put = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  addEventListener("copy", put);
  const done = document.execCommand("copy");
  removeEventListener("copy", put);
  return done;
}

/** Buttons that copy and save a list of genes, one a line, as enrichment tools take it. */
function listButtons(name, kind, genes) {
  const [text, status] = [genes.join("\n") + "\n", html("span", { role: "status" })];
  return [
    button(`Copy ${kind}`, () => {
      status.textContent = copyText(text) ? `Copied ${count(genes.length)}.` : "The browser did not allow it.";
    }),
    button(`Download ${kind}`, () => download(`${name} ${kind}.txt`, "text/plain", text)),
    status,
  ];
}

/** A plot as a file that needs none of the page's styles, with the entries of its legend below. */
function standalone(plot, entries) {
  const [box, view, copy] = [plot.getBBox(), plot.viewBox.baseVal, plot.cloneNode(true)];
  const [left, top] = [Math.min(0, box.x) - 8, Math.min(0, box.y) - 8];
  let [right, bottom] = [Math.max(view.width, box.x + box.width), Math.max(view.height, box.y + box.height)];
  for (const link of copy.querySelectorAll("a")) link.replaceWith(svg("g", {}, [...link.childNodes]));
  let x = Infinity;
  for (const entry of entries) {
    const width = 30 + 7 * entry.textContent.length;
    if (x + width > right) [x, bottom] = [0, bottom + 18];
    const swatch = entry.querySelector("i");
    filled(copy, {}, [
      swatch && svg("circle", { cx: x + 6, cy: bottom - 6, r: 5, fill: swatch.style.backgroundColor }),
      label(x + 15, bottom - 6, entry.textContent, "start"),
    ]);
    x += width;
    right = Math.max(right, x);
  }
  const [width, height] = [right + 8 - left, bottom + 8 - top];
  copy.removeAttribute("style");
  copy.prepend(svg("rect", { x: left, y: top, width, height, fill: "white" }));
  filled(copy, {
    viewBox: `${left} ${top} ${width} ${height}`, width, height,
    "font-family": "Helvetica, Arial, sans-serif", "font-size": 12, fill: getComputedStyle(plot).fill,
  }, []);
  // XML has no way to write most control characters.
  return new XMLSerializer().serializeToString(copy).replace(/[\0-\x08\v\f\x0e-\x1f]/g, "");
}

/** A plot with its button. A legend belongs to the plot that it follows. */
function saveable(plot, name) {
  const save = button("Save SVG", () => {
    const entries = frame.nextElementSibling?.matches(".legend") ? frame.nextElementSibling.children : [];
    download(`${name}.svg`, "image/svg+xml", standalone(plot, entries));
  });
  save.setAttribute("aria-label", `Save SVG: ${name}`);
  const frame = html("div", { class: "plot" }, html("div", {}, plot), save);
  return frame;
}
