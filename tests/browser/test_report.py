import numpy as np
from playwright.sync_api import expect

from tests.support.records import scored


def test_the_reports_rows_sort_and_filter_with_no_request(new_page, tmp_path):
    notes = ["first <em>note</em>", "second", "third", "fourth"]
    result = scored({"a": [0.9, 0.1, np.nan, 0.6], "b": [1, 0, 0.5, 1]}, {"note": notes})
    report = result.to_html(tmp_path / "report.html", columns="note")
    page, requests, complaints = new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.goto(report.as_uri())
    shown = page.locator("#rows tbody tr:visible th")

    expect(shown).to_have_text(["2", "3", "4", "1"])
    page.get_by_role("button", name="Score").press("Enter")
    page.get_by_role("button", name="Score").click()
    expect(shown).to_have_text(["1", "4", "3", "2"])
    page.get_by_role("button", name="note").click()
    expect(shown).to_have_text(["1", "4", "2", "3"])
    page.get_by_label("Verdict").select_option("passed")
    expect(shown).to_have_text(["1", "4"])
    page.get_by_label("Filter").fill("<EM>")
    expect(shown).to_have_text(["1"])
    expect(page.get_by_role("status")).to_have_text("1 of 4 listed rows")

    assert page.get_by_role("img").first.evaluate("image => image.naturalWidth") > 0
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    assert not complaints
