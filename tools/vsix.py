"""Packs the VS Code extension: vsix.py SOURCE_FOLDER NPM_FOLDER VERSION OUT.vsix

A .vsix is a zip file with two XML manifests. Writing them here spares the build Microsoft's vsce,
which needs some 150 packages and a newer Node than Debian's. The same input gives the same bytes.
"""

import json
import mimetypes
import sys
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

CODE = "Microsoft.VisualStudio.Code"
DETAILS = "Microsoft.VisualStudio.Services.Content.Details"


def serialized(root: Element) -> bytes:
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def manifest(package: dict[str, Any]) -> bytes:
    schema = "http://schemas.microsoft.com/developer/vsx-schema/2011"
    root = Element("PackageManifest", Version="2.0.0", xmlns=schema)
    metadata = SubElement(root, "Metadata")
    identity = {key.title(): package[key] for key in ("version", "publisher")}
    SubElement(metadata, "Identity", identity, Language="en-US", Id=package["name"])
    SubElement(metadata, "DisplayName").text = package["displayName"]
    SubElement(metadata, "Description").text = package["description"]
    SubElement(metadata, "Categories").text = ",".join(package["categories"])
    properties = SubElement(metadata, "Properties")
    for name, value in [
        ("Engine", package["engines"]["vscode"]),
        ("ExtensionKind", ",".join(package["extensionKind"])),
        ("ExecutesCode", "true"),
    ]:
        SubElement(properties, "Property", Id=f"{CODE}.{name}", Value=value)
    SubElement(SubElement(root, "Installation"), "InstallationTarget", Id=CODE)
    SubElement(root, "Dependencies")
    assets = SubElement(root, "Assets")
    for kind, name in [(f"{CODE}.Manifest", "package.json"), (DETAILS, "README.md")]:
        SubElement(assets, "Asset", Type=kind, Path=f"extension/{name}", Addressable="true")
    return serialized(root)


def content_types(names: list[str]) -> bytes:
    root = Element("Types", xmlns="http://schemas.openxmlformats.org/package/2006/content-types")
    known = {**mimetypes.MimeTypes().types_map[True], ".vsixmanifest": "text/xml"}
    for suffix in sorted({Path(name).suffix.lower() for name in names} - {""}):
        kind = known.get(suffix, "application/octet-stream")
        SubElement(root, "Default", Extension=suffix, ContentType=kind)
    return serialized(root)


def files_under(folder: Path, base: Path) -> dict[str, bytes]:
    found = {path.relative_to(base): path for path in folder.rglob("*") if path.is_file()}
    return {
        f"extension/{name.as_posix()}": path.read_bytes()
        for name, path in found.items()
        if not name.name.startswith(".") and name.name != "package-lock.json"
    }


def pack(source: Path, npm: Path, version: str, out: Path) -> None:
    package = {**json.loads((source / "package.json").read_text("utf-8")), "version": version}
    files = files_under(source, source)
    lock = json.loads((source / "package-lock.json").read_text("utf-8"))
    for folder, entry in lock["packages"].items():
        if folder and not entry.get("dev"):
            files.update(files_under(npm / folder, npm))
    files["extension/package.json"] = json.dumps(package, indent=2).encode()
    files["extension.vsixmanifest"] = manifest(package)
    files["[Content_Types].xml"] = content_types(list(files))
    with zipfile.ZipFile(out, "w") as archive:
        for name in sorted(files):
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, files[name], zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    pack(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], Path(sys.argv[4]))
