// Sorts and filters the table of rows. It reads text and moves rows, and never writes markup.
const table = document.getElementById("rows");
if (table) {
  const body = table.tBodies[0];
  const headers = [...table.tHead.rows[0].cells];
  const [controls, filter, verdict, showing] = ["controls", "filter", "verdict", "showing"].map(
    (id) => document.getElementById(id),
  );
  const rows = [...body.rows];
  const texts = rows.map((row) =>
    [...row.cells].map((cell) => cell.textContent).join("\n").toLowerCase(),
  );

  const applyFilter = () => {
    const wanted = filter.value.toLowerCase();
    rows.forEach((row, position) => {
      const otherVerdict = verdict.value !== "" && row.dataset.verdict !== verdict.value;
      row.hidden = otherVerdict || !texts[position].includes(wanted);
    });
    const shown = rows.filter((row) => !row.hidden).length;
    showing.textContent = `${shown.toLocaleString("en")} of ${rows.length.toLocaleString("en")} listed rows`;
  };

  const sortBy = (column) => {
    const sign = headers[column].getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const header of headers) header.removeAttribute("aria-sort");
    headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keys = rows.map((row) => row.cells[column].dataset.sort ?? row.cells[column].textContent);
    const numeric = keys.every((key) => !Number.isNaN(Number(key)));
    const compare = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    const order = [...rows.keys()].sort((a, b) => sign * compare(keys[a], keys[b]));
    body.replaceChildren(...order.map((position) => rows[position]));
  };

  headers.forEach((header, column) => header.addEventListener("click", () => sortBy(column)));
  controls.addEventListener("input", applyFilter);
  controls.hidden = false;
  applyFilter();
}
