// Symplectic splittings of high order, for x'' = a(t, x).
#pragma once

#include <stepwell/methods/table.hpp>

namespace stepwell {
namespace detail {

// Yoshida, Construction of higher order symplectic integrators, Phys. Lett. A 150 (1990) 262-268.
inline constexpr Table yoshida4_table{
    .family = Family::splitting,
    .order = 4,
    .stages = 4,
    .accepts_velocity = false,
    .last_is_first = true,
    .kick = {0.6756035959798288170238_w, -0.1756035959798288170238_w, -0.1756035959798288170238_w,
             0.6756035959798288170238_w},
    .drift = {1.351207191959657634048_w, -1.702414383919315268095_w, 1.351207191959657634048_w},
};

// Kahan & Li, Composition constants for raising the orders of unconventional schemes for ordinary
// differential equations, Math. Comp. 66 (1997) 1089-1099 (17 stages).
inline constexpr Table kahan_li8_table{
    .family = Family::splitting,
    .order = 8,
    .stages = 18,
    .accepts_velocity = false,
    .last_is_first = true,
    .kick = {0.06510124154444504043941_w, 0.3456827324319992327204_w, 0.08584400956513054907694_w,
             -0.1153165280448458427559_w, -0.11853099378904098822_w, -0.1056821265774609351222_w,
             0.2214570143323188771929_w, 0.2766930556478161730825_w, -0.155248405110362106414_w,
             -0.155248405110362106414_w, 0.2766930556478161730825_w, 0.2214570143323188771929_w,
             -0.1056821265774609351222_w, -0.11853099378904098822_w, -0.1153165280448458427559_w,
             0.08584400956513054907694_w, 0.3456827324319992327204_w, 0.06510124154444504043941_w},
    .drift = {0.1302024830888900808788_w, 0.561162981775108384562_w, -0.3894749626448472864081_w,
              0.1588419065551556008962_w, -0.3959038941332375773362_w, 0.1845396409783157070918_w,
              0.258374387686322047294_w, 0.295011723609310298871_w, -0.6055085338300345116989_w,
              0.295011723609310298871_w, 0.258374387686322047294_w, 0.1845396409783157070918_w,
              -0.3959038941332375773362_w, 0.1588419065551556008962_w, -0.3894749626448472864081_w,
              0.561162981775108384562_w, 0.1302024830888900808788_w},
};

// Omelyan, Mryglod & Folk, Optimized Forest-Ruth- and Suzuki-like algorithms for integration of motion in
// many-body systems, Comput. Phys. Commun. 146 (2002) 188-202. Published to 16 digits.
inline constexpr Table pefrl_table{
    .family = Family::splitting,
    .order = 4,
    .stages = 5,
    .accepts_velocity = false,
    .kick = {0, 0.7123418310626054_w, -0.2123418310626054_w, -0.2123418310626054_w, 0.7123418310626054_w},
    .drift = {0.1786178958448091_w, -0.06626458266981849_w, 0.77529337365001878_w, -0.06626458266981849_w,
              0.1786178958448091_w},
};

// SRKN6b of Blanes & Moan, Practical symplectic partitioned Runge-Kutta and Runge-Kutta-Nystrom methods, J.
// Comput. Appl. Math. 142 (2002) 313-330. Published to 15 digits.
inline constexpr Table blanes_moan4_table{
    .family = Family::splitting,
    .order = 4,
    .stages = 7,
    .accepts_velocity = false,
    .last_is_first = true,
    .kick = {0.0829844064174052_w, 0.396309801498368_w, -0.0390563049223486_w, 0.1195241940131508_w,
             -0.0390563049223486_w, 0.396309801498368_w, 0.0829844064174052_w},
    .drift = {0.245298957184271_w, 0.60487266571108_w, -0.350171622895351_w, -0.350171622895351_w,
              0.60487266571108_w, 0.245298957184271_w},
};

// SRKN11b of Blanes & Moan, Practical symplectic partitioned Runge-Kutta and Runge-Kutta-Nystrom methods,
// J. Comput. Appl. Math. 142 (2002) 313-330. Published to 15 digits.
inline constexpr Table blanes_moan6_table{
    .family = Family::splitting,
    .order = 6,
    .stages = 12,
    .accepts_velocity = false,
    .last_is_first = true,
    .kick = {0.0414649985182624_w, 0.198128671918067_w, -0.0400061921041533_w, 0.0752539843015807_w,
             -0.0115113874206879_w, 0.2366699247869311_w, 0.2366699247869311_w, -0.0115113874206879_w,
             0.0752539843015807_w, -0.0400061921041533_w, 0.198128671918067_w, 0.0414649985182624_w},
    .drift = {0.123229775946271_w, 0.290553797799558_w, -0.127049212625417_w, -0.246331761062075_w,
              0.357208872795928_w, 0.20477705429147_w, 0.357208872795928_w, -0.246331761062075_w,
              -0.127049212625417_w, 0.290553797799558_w, 0.123229775946271_w},
};

} // namespace detail

inline constexpr detail::Method<detail::yoshida4_table> yoshida4;
inline constexpr detail::Method<detail::kahan_li8_table> kahan_li8;
inline constexpr detail::Method<detail::pefrl_table> pefrl;
inline constexpr detail::Method<detail::blanes_moan4_table> blanes_moan4;
inline constexpr detail::Method<detail::blanes_moan6_table> blanes_moan6;

} // namespace stepwell
