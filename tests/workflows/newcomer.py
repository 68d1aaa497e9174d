"""A plugin file for the selection tests: A11's row and code, with whatever a test changes."""

TEMPLATE = """
from dataclasses import replace
from teamform.core.contract import hookimpl
from teamform.plugins import service_model

@hookimpl
def teamform_register():
    [base] = [plugin for plugin in service_model.teamform_register() if plugin.code == "A11"]
    attributes = {{**base.attributes, **{attributes!r}}}
    return [replace(base, name="newcomer", code=None, attributes=attributes, {changes})]
"""


def write_newcomer(folder, changes="", **attributes):
    path = folder / "newcomer.py"
    path.write_text(TEMPLATE.format(attributes=attributes, changes=changes))
    return path
