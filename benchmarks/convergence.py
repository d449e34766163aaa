"""The skin's surgical displacement on the default mesh, against that with each element split in eight."""

import argparse

import numpy as np
from real_data import sources
from refinement import split_in_eight

from planner import open_case
from simulate.body.prepared import prepare
from simulate.body.site import QUADRANTS, Site
from simulate.body.tissue import Tissue
from simulate.operation import operate
from simulate.operations.excision import Surgery, excise


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=19, help="take every Nth real cloud")
    rows = []
    for name, options, _ in sources("clouds")[:: parser.parse_args().every]:
        case = open_case(*options)
        coarse, fine = case.site("B"), Site(prepare(split_in_eight(case.breast), Tissue("B")))
        for quadrant in QUADRANTS:
            points, weights = coarse.tissue_in(quadrant)
            tumor = coarse.attach((weights @ points)[None])
            default, refined = (
                operate(site.prepared, excise(site, Surgery(tumor.at(site.nodes_mm)[0], 7.5)))
                - site.prepared.poses_mm["upright"]
                for site in (coarse, fine)
            )
            lengths = np.linalg.norm(
                [default[case.breast.skin_nodes], refined[case.breast.skin_nodes]], axis=2
            )
            apart = np.linalg.norm(
                default[case.breast.skin_nodes] - refined[case.breast.skin_nodes], axis=1
            ).mean()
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
