# Where jobs run: natively, through a container engine, or under Apptainer.

import json
import shlex
from functools import cache

from cage_audit.release import container
from cage_audit.release import provenance
from cage_audit.release.manifest import PROVENANCE
from cage_audit.release.source import running_source

IMAGE = OUT / "image.json"
PACKAGING = {"image", "archive"}  # they need the whole source, and make no file of the study
ALWAYS_NATIVE = {*PACKAGING, "play_llm"}  # the image has no language model


def apptainer_image():
    """Its file, if Snakemake was told to deploy with Apptainer."""
    methods = {str(method) for method in workflow.deployment_settings.deployment_method}
    return os.environ.get("CAGE_AUDIT_SIF", "cage-audit.sif") if "apptainer" in methods else None


@cache
def wants_image():
    """Only the full reproduction looks for an engine: the audit and the tables stay light."""
    if "all" not in (workflow.dag_settings.targets or ["all"]) or apptainer_image():
        return False
    try:
        reason = container.why_native(on_cluster=workflow.non_local_exec)
    except InputError as error:
        sys.exit(f"Error: {error}")
    if reason:
        note(f"Running natively: {reason}.")
    return reason is None


def image_if_wanted(wildcards):
    return [IMAGE] if wants_image() else []


def image_options(wildcards):
    """A build that nobody asked for may fail."""
    is_asked_for = "image" in workflow.dag_settings.targets or container.choice() == "always"
    return [] if is_asked_for else ["--or-native"]


def send_jobs_to_image():
    """Each rule is one cage-audit command, so a shell function of that name redirects them all."""
    folders = {OUT, *(file.parent for file in study.files if file.exists())}
    mounts = [f"--mount={folder}" for folder in folders]
    inside = shlex.join(["image", "exec", f"--record={IMAGE}", *mounts, "--"])
    function = (
        'cage-audit() { case $1 in image | archive) command cage-audit "$@" ;; '
        f'*) command cage-audit {inside} "$@" ;; esac; }};'
    )
    shell.prefix(f"set -euo pipefail; {function}".replace("{", "{{").replace("}", "}}"))


def send_jobs_to_apptainer():
    for each in workflow.rules if apptainer_image() else ():
        if each.shellcmd and each.name not in ALWAYS_NATIVE:
            each.container_img = apptainer_image()


def begin_run():
    jobs = list(workflow.dag.needrun_jobs())
    image = None
    if sif := apptainer_image():
        image = provenance.describe_sif(sif)
    elif any(job.rule.name == "image" for job in workflow.dag.jobs):
        building = any(job.rule.name == "image" for job in jobs)
        image = {} if building else json.loads(IMAGE.read_bytes())
        if building:
            note(
                f"Building the image, which downloads torch's CPU build. See {OUT}/logs/image.log."
            )
        if "failed" in image:
            note(f"Running natively: the image did not build. Delete {IMAGE} to try again.")
            image = None
        else:
            send_jobs_to_image()
    if workflow.touch:
        return
    rules = {job.rule.name for job in jobs} - PACKAGING
    native = rules if image is None else rules & ALWAYS_NATIVE
    for chosen, place in (native, None), (rules - native, image):
        if made := [file for job in jobs if job.rule.name in chosen for file in job.output]:
            names = [os.path.relpath(file, OUT) for file in made]
            provenance.begin_run(OUT, names, study.model_dump(), place)
