"""Zips that are the same, byte for byte, whenever their contents are."""

import io
import zipfile

EXECUTABLE = ("setup.sh", "run_autograder")
COMPRESSED = (".gz", ".zip", ".png", ".jpg", ".npz")


def make_zip(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            member = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            member.create_system = 3  # Unix, so that the mode below counts
            member.external_attr = (0o100755 if name in EXECUTABLE else 0o100644) << 16
            member.compress_type = zipfile.ZIP_STORED if name.endswith(COMPRESSED) else zipfile.ZIP_DEFLATED
            archive.writestr(member, content)
    return buffer.getvalue()
