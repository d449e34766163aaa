"""What a scan's anatomy says about its axes, side, units and pose.

survey = Survey.of(scan)            # the scan as its stated axes and units give it
survey.fits(side)                   # how well each of the 24 rotations fits, the best first
verdict = judge(scan, side)         # what contradicts the answers, and the motion that levels her
"""

from meshing.orientation.evidence import DECISIVE
from meshing.orientation.survey import Survey
from meshing.orientation.verdict import AnatomyCheck, Contradiction, judge

__all__ = ["DECISIVE", "AnatomyCheck", "Contradiction", "Survey", "judge"]
