"""The routes that choose the table and where its picture comes from."""

from dataclasses import asdict
from pathlib import PureWindowsPath

from flask import Response, request
from flask_openapi.blueprint import APIBlueprint

from tablesight.files import MEGABYTE
from tablesight.service.web import inputs
from tablesight.service.web.access import laptop_only
from tablesight.service.web.context import answer, served
from tablesight.service.web.pictures import jpeg
from tablesight.vision import sources
from tablesight.vision.pictures import decode_picture

routes = APIBlueprint("setup", __name__, url_prefix="/api/v1")

LARGEST_PHOTO = 40 * MEGABYTE
_PREVIEW_WIDTH = 640


@routes.before_request
def admit() -> None:
    """Before any upload is read."""
    is_photo = request.endpoint == "setup.photo"
    if is_photo:
        request.max_content_length = LARGEST_PHOTO
    # A player's photo may follow another, but may not take the place of the laptop's camera.
    camera = served().referee.now().camera
    if not is_photo or (camera is not None and camera.kind != "picture"):
        laptop_only()


@routes.post("/photo")
def photo(form: inputs.Upload) -> Response:
    """Reads the table from a photo"""
    name = _name(form, "photo")
    served().referee.use_photo(decode_picture(form.file.read(), name), name)
    return served().state_answer()


@routes.put("/table")
def table(form: inputs.Upload) -> Response:
    """Opens a table file, and resumes its game"""
    served().referee.open_upload(form.file.read(), _name(form, "table.toml"))
    return served().state_answer()


@routes.put("/demo")
def demo(body: inputs.DemoBody) -> Response:
    """Opens the demo table"""
    served().referee.open_demo(body.rules)
    return served().state_answer()


@routes.get("/cameras")
def cameras() -> Response:
    """The laptop's cameras"""
    return answer({"cameras": [asdict(camera) for camera in sources.list_cameras()]})


@routes.get("/cameras/<number>/preview")
def preview(path: inputs.CameraPath) -> Response:
    """One picture from a camera, as a JPEG"""
    return Response(jpeg(sources.preview(path.number), _PREVIEW_WIDTH), mimetype="image/jpeg")


@routes.put("/source")
def source(body: inputs.SourceBody) -> Response:
    """Chooses a camera, a stream, a video or a picture"""
    served().referee.use_source(None if body.source is None else sources.open_source(body.source))
    return served().state_answer()


def _name(form: inputs.Upload, default: str) -> str:
    """A label only: nothing is ever written under it."""
    return PureWindowsPath(form.file.filename or "").name[:100] or default
