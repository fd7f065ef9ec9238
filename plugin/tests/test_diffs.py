"""The files that a call names, and what it would change."""

from pathlib import Path

from hermes_studio_plugin.diffs import MAX_FILE_BYTES, diff_of, paths_of


def test_a_patch_names_each_of_its_files(tmp_path: Path) -> None:
    patch = f"*** Update File: {tmp_path}/x/../a\n*** Move File: {tmp_path}/b -> {tmp_path}/c\n"
    assert paths_of("patch", {"patch": patch}, "task") == [str(tmp_path.resolve() / name) for name in "abc"]


def test_an_image_is_a_file_unless_it_is_on_the_web() -> None:
    assert paths_of("vision_analyze", {"image_url": "file:///a.png"}, "task") == ["/a.png"]
    assert paths_of("vision_analyze", {"image_url": "https://example.com/a.png"}, "task") == []


def test_a_diff_shows_the_change_and_does_not_make_it(tmp_path: Path) -> None:
    file = tmp_path / "notes"
    assert diff_of("write_file", {"content": "a\n"}, [str(file)]) == f"--- /dev/null\n+++ {file}\n@@ -0,0 +1 @@\n+a"
    file.write_text("a\nb\n")
    assert str(diff_of("patch", {"old_string": "b", "new_string": "c"}, [str(file)])).endswith(" a\n-b\n+c")
    assert file.read_text() == "a\nb\n"


def test_a_large_or_binary_file_has_no_diff(tmp_path: Path) -> None:
    file = tmp_path / "data"
    for content in (b"\xff", b"x" * (MAX_FILE_BYTES + 1)):
        file.write_bytes(content)
        assert diff_of("write_file", {"content": ""}, [str(file)]) is None
