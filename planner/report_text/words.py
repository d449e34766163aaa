"""The vocabulary of breast reports, as patterns for plain lower-case text."""


def any_of(words: str) -> str:
    """Each of the patterns that white space divides. An underscore stands for a space or hyphen."""
    return "(?:" + "|".join(sorted(words.split(), key=len, reverse=True)).replace("_", "[ -]") + ")"


SEEN = any_of(r"""
    mass lesion nodule lump focus neoplasm opacity distortion asymmetry abnormality spiculation nme nmle
    non_?mass(?:_?like)?_enhancement (?:area|region)_of_(?:\w+_)?(?:enhancement|shadowing|hypoechogenicity)
    (?:hypoechoic|suspicious|ill_defined|irregular|shadowing)_(?:area|region) sol formation
    (?:imaging|radiological|ultrasound|sonographic|mammographic|clinical)_size stellate_density
    (?:spiculated?|irregular|asymmetric|nodular)_density growth
""")
"""What is seen or felt, and may be the tumor."""
CANCER = any_of(r"""
    tumou?r cancer (?:adeno)?carcinoma ca(?!\.?_?\d) malignancy idc ilc tnbc ibc b5[ab] imc dcis nst
    recurrence phyllodes (?:angio)?sarcoma primary
""")
PLURAL = any_of("masses lesions nodules lumps foci tumou?rs cancers carcinomas abnormalities opacities")
OTHER = any_of(r"""
    (?:micro)?cysts? fibroadenoma(?:s|ta)? fa nodes? lns? (?:lymph)?adenopathy nodal axillae? axillary
    seromas? abscess(?:es)? collection lipomas? hamartomas? papillomas? galactoco?eles? fat_necrosis
    radial_scar ectasia implants? metastas[ie]s metastatic mets? deposits? liver lungs? pulmonary hepatic
    thyroid ovar(?:y|ian) renal kidney adrenal bone rib arm shoulder supraclavicular internal_mammary
    sebaceous moles? skin_(?:lesion|tag|nodule) keratosis pash fibrocystic adenosis pacemaker port
""")
"""A finding or an organ with a place and a size of its own."""
CALCIFICATIONS = any_of(r"(?:micro|macro)?_?calcifications? (?:micro)?_?calcs? mcc")
PART = any_of(r"""
    clips? markers? coils? seeds? magseed (?:hook|guide)?_?wires? reflector needle cores? specimens? margins?
    clearance halo rim components? cavity scars? scarring incision ducts? thickening thickness cortex cortical
    necrosis tail extension (?:micro)?invasion ulcer(?:ation)? erythema dimpling tethering retraction pain
    tenderness discharge o?edema ellipse slices? blocks? fragments? portion ha?ematoma swelling
""")
"""What lies at the tumor or beside it, but has a size of its own."""
SURGERY = any_of(r"""
    mastectom(?:y|ies) lumpectomy (?:wide_local_)?excision wle bcs quadrantectomy segmentectomy surgery mx mrm
    reconstruction radiotherapy radiation reduction augmentation
""")
NOTHING_FOUND = any_of(r"""
    normal(?:ly)? unremarkable clear nad wnl negative benign b2 [umr][12] resolved disappeared
    (?:bi_?rads|category)\W{0,3}(?:category_)?[12]
""")
PAST = any_of(r"""
    (?:history|hx)_of h/o s/p status_post p[ms]hx? fhx?
    (?:family|past|personal|surgical)_(?:\w+_)?(?:history|hx) mother sisters? aunts? daughter grandmother
    cousin maternal paternal treated underwent excised removed remote survivor (?:years?|yrs?)_(?:ago|earlier)
""")
EARLIER = any_of(r"""
    previous(?:ly)? prev prior formerly originally initial(?:ly)? baseline earlier old compared? comparison
    versus vs pre_?(?:treatment|chemo\w*|nac\w*) before last ago
""")
NOW = any_of(r"""
    now new(?:ly)? current(?:ly)? today present(?:s|ed|ing) attends residual recurrent there_(?:is|are)
""")
LIKENS = any_of(r"""
    (?:consistent|compatible|in_keeping)_with c/w likely probabl[ye] possibl[ye] represent(?:s|ing)?
    favou?r(?:s|ed|ing)? (?:suggestive|typical|characteristic)_of (?:suspicious|concerning)_(?:for|of)
""")
BESIDE = any_of(r"""
    with containing contains within_which adjacent(?:_to)? next_to near beside alongside abut(?:s|ting)
    (?:anterior|posterior|superior|inferior|medial|lateral|deep|close)_to overlying separate_from
    surrounded_by associated accompanied_by plus
""")
SHAPE = any_of(r"""
    irregular(?:ly)? spiculated? indistinct angular (?:micro|macro)?_?lobulated (?:non_?|well_)?circumscribed
    (?:ill|well|poorly)_?defined obscured smooth stellate
""")
_TEXTURE = any_of(r"""
    (?:hypo|iso|hyper)_?(?:echoic|echogenic|intense|dense) an_?echoic echogenic solid cystic complex mixed
    heterogene?ous(?:ly)? homogene?ous(?:ly)? oval round(?:ed)? ovoid firm hard mobile fixed tender non
    shaped? dense high low equal enhancing avid(?:ly)? acoustic (?:hyper|a)?vascular internal taller wider
    parallel rapid anti_?parallel suspicious malignant highly single solitary unifocal small large focal
    architectural palpable invasive infiltrating ductal lobular mammary mucinous tubular markedly mildly
    simple complicated discrete fine coarse pleomorphic amorphous branching grouped clustered segmental
    clumped
""")
LOOK = f"(?:{SHAPE}|{_TEXTURE})"
"""Adjectives, between which a comma or "and" ends no phrase."""
HARMLESS = any_of(r"""
    no_(?:significant_|interval_|appreciable_){0,2}(?:change|growth) no_special_type not_otherwise_specified
    not?_(?:parallel|circumscribed|palpable|tender|mobile) (?:interval|rapid)_growth
    (?:er|pg?r|her_?2(?:/neu)?|triple|node|receptor|brca\d?|lvi|cadherin)\W{1,2}negative
    (?:anterior|middle|mid|posterior)_(?:depth|third) rim_enhanc\w+
    (?:days?|weeks?|months?|years?|\d/(?:7|12|52))_(?:history|hx)_of (?:left|right)_hand(?:ed)? all_right
    left_(?:in_(?:place|situ)|behind|alone|untreated|the) (?:was|were|been|be|she|message)_left
    (?:left|right)(?=_of\b)
    right(?=_(?:angles?|away|now|behind|under|below|beneath|above|next|at_the|up)\b)
    clear(?:ly)?_(?:seen|visible) previously_(?:biopsied|diagnosed|proven|marked) prior_to mass_effect
    history_of_present(?:ing)?_(?:illness|complaint)
    (?:obscure|mask|hide|conceal|detection_of)_(?:\w+_){0,2}(?:mass|lesion|cancer|abnormalit|tumo)\w*
    clear_cell (?:(?:left|right)_)?(?:axillae?|(?:axillary_)?(?:lymph_)?nodes)_(?:clear|normal|negative|nad)
    (?:(?<=breast.)|(?<=breasts.))(?:and_|[&+/]_?)?axill(?:ae?|ary)(?=_(?:ultraso|us|sono|scan)|:)
    (?:than|compared_(?:with|to)|relative_to|unlike)_(?:on_|in_)?(?:the_)?(?:left|right)
    (?:bilateral|both_breasts?)_(?:\w+_){0,3}(?:mammo\w*|mmg|ultraso\w+|uss?|mri?|tomo\w*|imaging|exam\w*)
""")
"""Words that would mislead if they were read one by one."""
FAMILIAR = any_of(r"""
    an? the this that these it its which her she of in on at to by for as is are was were has have had be been
    and or also again still both per from within into around over along about approx(?:imately|imate)? ca
    roughly some up breasts? side[ds]? laterality site location position(?:ed)? located situated lies lying
    sits cent(?:er|re)e?d cent(?:er|re) epicent(?:er|re) region area zone quadrant aspect half part radius
    radian axis clock face clockface upper lower outer inner central(?:ly)? medial(?:ly)? lateral(?:ly)?
    superior(?:ly)? inferior(?:ly)? anterior(?:ly)? posterior(?:ly)? deep superficial mid middle peri_?areolar
    nipple skin distance measur(?:es?|ed|ing|ements?) meas size[ds]? major diameter dimensions? extent spans?
    spanning across max(?:imum|imal(?:ly)?)? greatest largest longest long overall total whole estimated seen
    noted identified demonstrate[sd] show(?:s|ed|n|ing)? reveal(?:s|ed)? confirm(?:s|ed)? found detected
    visuali[sz]ed visible observed present appear(?:s|ing|ance)? described correspond(?:s|ing) correlat\w+
    persists? remains grown increased enlarged decreased reduced shrunk larger smaller stable unchanged
    ultraso\w+ uss? usg sonogra\w+ mammo\w* mmg mg mri? tomo\w* dbt cesm imaging scan(?:ning)? views? study
    targeted diagnostic screening screen exam(?:ination)? evaluation performed findings? impression conclusion
    clinical(?:ly)? patient palpable palpated palpation acr bi_?rads treatment chemo(?:therapy)? neoadjuvant
    pole only labell?ed [a-z]{3,}ly midpoint concern felt biops(?:y|ied) proven known index guided histolog\w+
    patholog\w+ diagnosis macroscopic(?:ally)? microscopic(?:ally)? type er pg?r her_?2 positive g[123]
    [umrpb][345] differentiated poorly moderately well than features flow doppler kinetics orientation situ
    grade shadowing enhancement vascularity washout plateau density least more less extend(?:s|ing)?
    unilateral limited complete digital procedure report technique indication results? summary opinion
    diagnos\w+ reports? describes? felt feels? measurement cm mm final gross
    br brest mamma distant y?[cp]?t[1-4][a-d]?(?:n[0-3x])?(?:m[01x])?
""")
"""Words that bring in no other finding."""
