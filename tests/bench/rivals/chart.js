// Bars for each measure, as an SVG.
const [PANEL, LABEL, BAR, LINE] = [430, 135, 190, 19];

/** `panels` is a list of `{ title, bars: [{ name, value, text, isOurs }] }`. */
export function chart(panels) {
  const height = LINE * (panels[0].bars.length + 2);
  const drawn = panels.map(({ title, bars }, at) => {
    const longest = Math.max(...bars.map(({ value }) => value || 0));
    const rows = bars.map(({ name, value, text, isOurs }, row) => {
      const [y, width] = [LINE * (row + 1), Math.max(1, Math.round((BAR * (value || 0)) / longest))];
      return `<text y="${y}">${name}</text><rect x="${LABEL}" y="${y - 11}" width="${width}" height="13" fill="${isOurs ? "#0b7a5b" : "#9aa3ad"}"/><text x="${LABEL + width + 5}" y="${y}">${text}</text>`;
    });
    const place = `${16 + (at % 2) * PANEL} ${26 + (at >> 1) * height}`;
    return `<g transform="translate(${place})"><text font-weight="bold">${title}</text>${rows.join("")}</g>\n`;
  });
  const size = `width="${2 * PANEL + 16}" height="${Math.ceil(panels.length / 2) * height + 10}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12">\n<rect width="100%" height="100%" fill="#fff"/>\n${drawn.join("")}</svg>\n`;
}
