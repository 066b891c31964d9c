"""Sliders that move a decision boundary."""

from __future__ import annotations

from flask import Blueprint, render_template, request

from grader.engine.numerals import fixed, typeset
from grader.web import playground

blueprint = Blueprint("playground", __name__, url_prefix="/playground")


@blueprint.get("")
def neuron() -> str:
    return _page(playground.ONE_NEURON, relu=False)


@blueprint.get("/hidden-layer")
def hidden_layer() -> str:
    return _page(playground.XOR, relu=request.args.get("activation") != "off")


def _page(scene: playground.Scene, relu: bool) -> str:
    weights = scene.weights(request.args)
    network = playground.Network(weights, relu)
    predictions = [(point, network.predict(point)) for point in scene.points]
    return render_template(
        "playground/page.html",
        scene=scene,
        network=network,
        weights=weights,
        readings={name: typeset(fixed(value, 1)) for name, value in weights.items()},
        paths=playground.paths(scene, network),
        predictions=predictions,
        right=sum(point.group == predicted for point, predicted in predictions),
        solved=playground.XOR_SOLVED,
    )
