"""What to say when a command needs a package that the engine alone does not install."""

_EXTRAS = {
    "study": (
        *("cmaes", "filelock", "httpx", "jinja2", "jsonschema", "matplotlib", "pandas", "pooch"),
        *("pyarrow", "pydantic", "safetensors", "scipy", "snakemake"),
    ),
    "train": ("torch", "tensorboard"),
    "image": ("docker",),
    "llm": ("anyio", "genai_prices", "ijson", "inspect_ai", "zstandard"),
}
_TORCH = (
    " On Linux, pip's default torch is a CUDA build of about 3 GB. Its CPU build takes about "
    "200 MB, and is enough: install that first."
)
_POSIX_ONLY = ("fcntl", "pwd", "resource", "termios")


def how_to_get(module: str) -> str | None:
    """None for a module that no extra brings, whose absence is a fault of ours."""
    package = module.partition(".")[0]
    if package in _POSIX_ONLY:
        return "On Windows, the environments work, and this command needs WSL. Run it there."
    for extra, packages in _EXTRAS.items():
        if package in packages:
            return (
                f"This command needs {package}, which is not installed. In a clone, run: "
                f'pip install ".[{extra}]"{"." + _TORCH if package == "torch" else ""}'
            )
    return None
