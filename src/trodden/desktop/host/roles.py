"""xa11y's roles, and AT-SPI's where they say more, as the ARIA roles that a tasklet knows."""

from __future__ import annotations

FIELDS = ("textbox", "spinbutton", "slider", "combobox")
TOGGLES = ("checkbox", "radio", "menuitemcheckbox", "menuitemradio")
_BY_XA11Y = {
    "window": "window",
    "dialog": "dialog",
    "alert": "alert",
    "button": "button",
    "switch": "button",
    "check_box": "checkbox",
    "radio_button": "radio",
    "text_field": "textbox",
    "text_area": "textbox",
    "spin_button": "spinbutton",
    "slider": "slider",
    "combo_box": "combobox",
    "static_text": "text",
    "heading": "heading",
    "list": "listbox",
    "list_item": "option",
    "menu_bar": "menubar",
    "menu": "menu",
    "menu_item": "menuitem",
    "tab_group": "tablist",
    "tab": "tab",
    "table": "table",
    "table_row": "row",
    "table_cell": "cell",
    "tree_item": "treeitem",
    "toolbar": "toolbar",
    "status": "status",
    "progress_bar": "progressbar",
    "link": "link",
    "image": "img",
    "web_area": "document",
    "scroll_bar": "",
    "separator": "",
    "tooltip": "",
}
_BY_ATSPI = {
    "check menu item": "menuitemcheckbox",
    "radio menu item": "menuitemradio",
    "paragraph": "paragraph",
    "table column header": "columnheader",
    "column header": "columnheader",
    "table row header": "rowheader",
    "row header": "rowheader",
}


def role_of(role: str, native: str) -> str:
    """Empty for what is left out."""
    return _BY_ATSPI.get(native) or _BY_XA11Y.get(role, "generic")
