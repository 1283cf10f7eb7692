"""What each call of a program is, to a direct replay."""

from __future__ import annotations


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Calls that make a locator from words, with the argument that has them.
WORDED = {
    "get_by_role": "name",
    "get_by_label": "0",
    "get_by_text": "0",
    "get_by_placeholder": "0",
    "get_by_title": "0",
    "filter": "has_text",
    "element": "2",
    "field": "1",
}
PLACED = _names("first last nth locator get_by_test_id get_by_alt_text or_ and_ frame_locator")
PARTS = _names("keyboard mouse page content_frame")
FINDS = _names("find row")
LOOKS = _names("exists shows shows_in_a_section mentions kept expect_title count wait_for")
READS = _names(
    "url title input_value inner_text text_content get_attribute is_checked field_value value_of"
    " stated_count holds"
)
CHOICES = _names("choose select_option set_checked check uncheck")
ACTIONS = CHOICES | _names(
    "open goto reload click dblclick press fill clear type press_sequentially insert_text hover"
    " focus blur scroll_into_view_if_needed dispatch_event set_field type_in reopen open_result"
    " wait_for_url wait_for_load_state _begin_commit _end_commit"
)
KNOWN = frozenset(WORDED) | PLACED | PARTS | FINDS | LOOKS | READS | ACTIONS
