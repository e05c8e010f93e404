"""The widget on 100,000 rows, in real JupyterLab and Chromium.

    python -m benchmarks.widget [--quick]

Times are wall-clock and taken inside the page, from an action to the frame that shows its effect.
These targets are what a person perceives, so they are absolute: run this on a quiet machine. The
last column divides by the same measurement on 100 rows, in the same run.
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.support import harness
from tests.support.notebook_hosts import Notebook, Server, serve_jupyter

DATA = """
import numpy as np, pandas as pd
import composite_widget as cw
random = np.random.default_rng(0)
df = pd.DataFrame({{f"score_{{n}}": random.beta(3, 2, {rows}) for n in range(4)}})
df["output"] = [f"Order {{n}} is refunded." + "\\n" * (n % 3) + "Bye." for n in range({rows})]
children = [*(cw.Column(name) for name in df.columns[:4]), "one_line"]
composite = cw.Composite("quality", children, child_type="mixed")
"""
SHOW = "builder = cw.Builder(df, composite)\nbuilder"
STATE_BYTES = (
    "len(__import__('json').dumps({k: v for k, v in builder.get_state().items() if k != '_esm'}))"
)

HELPERS = """() => {
  window.find = (selector) =>
    document.querySelector(".composite-widget")?.shadowRoot?.querySelector(selector);
  window.until = (holds, start) => new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`Still waiting for ${holds}`)), 60_000);
    const look = () => holds() ? resolve(performance.now() - start) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  });
}"""
# Usable: the form is there, and Python has answered with the first row of the data.
OPEN = """() => {
  const old = document.querySelector(".composite-widget");
  jupyterapp.shell.currentWidget.content.activeCellIndex = 1;
  const start = performance.now();
  jupyterapp.commands.execute("notebook:run-cell");
  const hasRow = () => find("[aria-label='Row in view']")?.textContent.includes("Order 0");
  return until(() => !old?.isConnected && hasRow(), start);
}"""
MOVE = """(weight) => {
  const mean = () => find("[data-testid=mean-score]").textContent;
  const image = () => find(".results-plot img");
  const [number, source] = [mean(), image().src];
  const slider = [...find(".app").querySelectorAll("[aria-label='Share slider']")].at(-1);
  const start = performance.now();
  slider.value = weight;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
  return Promise.all([
    until(() => mean() !== number, start),
    until(() => image().src !== source && image().complete, start),
  ]);
}"""
SEARCH = """(text) => {
  const field = find("[placeholder='Search rows and reasons']");
  const start = performance.now();
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  const firstRow = () => find("[aria-label='Result rows'] tbody tr");
  return until(() => firstRow()?.textContent.includes(text), start);
}"""
TARGETS = {
    "First builder in a kernel is usable (ms)": 1000,
    "A later builder is usable (ms)": 1000,
    "Weight to numbers (ms)": 100,
    "Weight to plot (ms)": 300,
    "First search (ms)": 1000,
    "A later search (ms)": 300,
    "Synced state (bytes)": 100_000,
}


def measure(server: Server, browser: Browser, rows: int, moves: int) -> list[float]:
    page = browser.new_context(viewport={"width": 1400, "height": 2400}).new_page()
    page.set_default_timeout(120_000)
    notebook = Notebook(server, page, [DATA.format(rows=rows), SHOW])
    notebook.open()
    notebook.command("notebook:run-cell")
    page.evaluate(HELPERS)
    first, later = page.evaluate(OPEN), page.evaluate(OPEN)

    notebook.widget.get_by_role("button", name="Run all", exact=True).click()
    notebook.widget.get_by_test_id("run-usage").wait_for()
    notebook.widget.locator(".results-plot[aria-busy=false]").wait_for()
    page.wait_for_timeout(2000)  # For the notebook's snapshot, which is drawn once all is quiet.
    times = []
    for move in range(moves):
        times.append(page.evaluate(MOVE, 2 + move % 8))
        page.wait_for_timeout(200)
    numbers, plot = map(statistics.median, zip(*times, strict=True))
    searches = [page.evaluate(SEARCH, f"Order {20 + move} is") for move in range(moves + 1)]
    state = notebook.value(STATE_BYTES)
    notebook.close()
    return [first, later, numbers, plot, searches[0], statistics.median(searches[1:]), state]


def main() -> int:
    size = harness.parser(__doc__).parse_args().size
    moves = size.pick(full=21, quick=5, tiny=1)
    sizes = size.pick(full=[100, 100_000], tiny=[100])
    with (
        tempfile.TemporaryDirectory() as folder,
        serve_jupyter(Path(folder)) as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        measured = [measure(server, browser, rows, moves) for rows in sizes]
        browser.close()

    print(f"Five children. A weight's times are the median of {moves} moves.\n")
    print(f"| Measurement | {sizes[0]:,} rows | {sizes[-1]:,} rows | Target | Met | Ratio |")
    print("|---|--:|--:|--:|---|--:|")
    met = []
    for (name, target), few, many in zip(TARGETS.items(), measured[0], measured[-1], strict=True):
        met.append(many <= target)
        verdict = "yes" if met[-1] else "no"
        print(f"| {name} | {few:,.0f} | {many:,.0f} | {target:,} | {verdict} | {many / few:.2f} |")
    return size.exit_code(all(met))


if __name__ == "__main__":
    sys.exit(main())
