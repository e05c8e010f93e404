"""The addresses of Bedrock and Vertex, which follow from a region and a project."""

import importlib
import os
import re
from types import ModuleType

from composite_widget.models.connection import ModelUnusable

BEDROCK_HOST = re.compile(
    r"(?:vpce-[a-z0-9-]+\.)?bedrock-runtime(?:-fips)?\.(?P<region>[a-z]{2,4}(?:-[a-z]+)+-\d+)"
    r"\.(?:vpce\.)?amazonaws\.com"
)
VERTEX_HOST = re.compile(r"(?:[a-z0-9-]+-)?aiplatform(?:\.(?:us|eu)\.rep)?\.googleapis\.com")
AZURE_HOST = re.compile(r"[a-z0-9-]+\.(?:openai|cognitiveservices|services\.ai)\.azure\.com")

_PACKAGE_OF = {
    "botocore": "botocore",
    "google": '"google-auth[requests]"',
    "azure": "azure-identity",
}


def from_extra(module: str, purpose: str) -> ModuleType:
    """Import a module of a cloud's own library, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        package = _PACKAGE_OF[module.partition(".")[0]]
        raise ModelUnusable(f"{purpose} needs another package: pip install {package}") from None


def aws_region() -> str:
    if region := _setting("AWS_REGION", "AWS_DEFAULT_REGION"):
        return region
    session = from_extra("botocore.session", "With no AWS_REGION, Bedrock").Session()
    try:
        region = session.get_config_variable("region") or ""
    except Exception as error:
        raise ModelUnusable(
            f"Your AWS profile could not be read ({type(error).__name__})."
        ) from None
    if not re.fullmatch(r"[a-z0-9-]+", region):
        raise ModelUnusable("Bedrock needs a region. Set AWS_REGION, or one in your AWS profile.")
    return region


def bedrock_address(named: str | None) -> str:
    return named or f"https://bedrock-runtime.{aws_region()}.amazonaws.com"


def vertex_address(named: str | None) -> str:
    """It ends with the project and the location. Where rows are processed is never guessed."""
    if named and "/projects/" in named:
        return named
    project = _setting(
        "GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID", form=r"[a-z0-9][a-z0-9.:-]*"
    )
    location = _setting("GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION")
    if not (project and location):
        raise ModelUnusable(
            "Vertex needs a project and a location. Set GOOGLE_CLOUD_PROJECT, and "
            "GOOGLE_CLOUD_LOCATION to global or a region such as europe-west4."
        )
    host = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}.get(
        location, f"{location}-aiplatform"
    )
    root, mark, query = (named or f"https://{host}.googleapis.com").partition("?")
    root = root.rstrip("/").removesuffix("/v1")
    return f"{root}/v1/projects/{project}/locations/{location}{mark}{query}"


def _setting(*variables: str, form: str = r"[a-z0-9-]+") -> str:
    """The first that is set. It goes into an address, so it must not be able to change the host."""
    for variable in variables:
        if value := os.environ.get(variable, "").strip():
            if not re.fullmatch(form, value):
                raise ModelUnusable(f"{variable} holds characters that do not belong in it.")
            return value
    return ""
