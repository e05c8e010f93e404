"""The example notebooks work where `make demo` serves them: from their own folder."""

import re
from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_links_to_nothing_outside_its_folder_and_names_no_model(path):
    for cell in nbformat.read(path, as_version=4).cells:
        assert "../" not in cell.source
        for picture in re.findall(r"attachment:([\w.]+)", cell.source):
            assert picture in cell.attachments
        # A model named in code would come before COMPOSITE_WIDGET_MODEL.
        assert cell.cell_type != "code" or "model=" not in cell.source
