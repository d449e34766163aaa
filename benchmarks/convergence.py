"""The skin's surgical displacement on the default mesh, against that on one with eight times the elements."""

import argparse

import numpy as np
from real_data import sources

from meshing.mesher import ELEMENTS_ACROSS, with_half_chest
from meshing.nearest import attach_to_tetrahedra, nearest_on_surface
from planner import open_case
from simulate.body.posing import prepare
from simulate.body.site import QUADRANTS, Site
from simulate.body.tissue import Tissue
from simulate.operation import operate
from simulate.operations.excision import excise
from simulate.operations.technique import Surgery


def skin_change(site, scanned_tumor_mm):
    breast = site.prepared.breast
    tumor_mm = attach_to_tetrahedra(breast.nodes_mm, breast.tetrahedra, scanned_tumor_mm).at(site.nodes_mm)[0]
    healed = operate(site.prepared, excise(site, Surgery(tumor_mm, 7.5)))
    return (healed - site.prepared.poses_mm["upright"])[breast.skin_nodes]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=19, help="take every Nth real cloud")
    rows = []
    for name, options, _ in sources("clouds")[:: parser.parse_args().every]:
        alone = open_case(*options, with_flank=False).breast
        breasts = [with_half_chest(alone, elements_across=k * ELEMENTS_ACROSS) for k in (1, 2)]
        print(name, [len(each.tetrahedra) for each in breasts], "elements")
        coarse, fine = (Site(prepare(each, Tissue("B"))) for each in breasts)
        same_points = nearest_on_surface(breasts[1].skin, breasts[0].skin.points_mm).attachment
        for quadrant in QUADRANTS:
            points, weights = coarse.tissue_in(quadrant)
            tumor_mm = coarse.attach((weights @ points)[None]).at(breasts[0].nodes_mm)
            default, refined = skin_change(coarse, tumor_mm), same_points.at(skin_change(fine, tumor_mm))
            lengths = np.linalg.norm([default, refined], axis=2)
            apart = np.linalg.norm(default - refined, axis=1).mean()
            rows.append(
                [
                    *(100 * np.abs([f(lengths[0]) / f(lengths[1]) - 1 for f in (np.mean, np.max)])),
                    100 * apart / lengths[1].mean(),
                    apart,
                ]
            )
            print(
                "{} {}: mean off {:.1f} %, peak off {:.1f} %, point by point {:.1f} % ({:.2f} mm)".format(
                    name, quadrant, *rows[-1]
                ),
                flush=True,
            )
    print("mean", np.mean(rows, axis=0).round(2), "worst", np.max(rows, axis=0).round(2))


if __name__ == "__main__":
    main()
