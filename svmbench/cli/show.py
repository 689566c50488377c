"""`--cfg`: the config that a command would run with."""

from argparse import Namespace

from omegaconf import OmegaConf

from svmbench.cli.composer import Composer, resolved
from svmbench.cli.request import Request
from svmbench.errors import InputError
from svmbench.tracking import redact


def show_config(options: Namespace) -> None:
    """One YAML document for each trial of a sweep. Values are not checked, so an unfinished command can be seen."""
    composer = Composer(options.config_dir)
    request = Request(options.overrides, composer)
    configs = [resolved(point.config) if options.resolve else point.config for point in request.points]
    if options.cfg != "job":
        whole = composer.compose(request.hydra)
        hydra = {"hydra": OmegaConf.to_container(whole.hydra)}
        configs = [hydra] if options.cfg == "hydra" else [hydra | config for config in configs]
    documents = dict.fromkeys(_document(config, options.package) for config in configs)
    print(redact("---\n".join(documents)), end="")


def _document(config: dict, package: str | None) -> str:
    part = config
    for key in package.split(".") if package else ():
        if not isinstance(part, dict) or key not in part:
            raise InputError(f"The config has no part {package!r}.")
        part = part[key]
    return OmegaConf.to_yaml(part) if isinstance(part, dict | list) else f"{part}\n"
