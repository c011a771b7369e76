//! The state of the guard's autocontrol, and the distances of a sword fight.

/// The distance to the opponent below which a char draws its sword.
pub(crate) const FIGHTING_DISTANCE: i32 = 90;

/// The exclusive upper bound of the distance at which a strike hits.
pub(crate) const SWORD_RANGE: i32 = 29;

/// The minimum distance at which a strike hits a char with the sword drawn.
pub(crate) const MIN_ARMED_HIT_DISTANCE: i32 = 12;

/// Whether the guard can see and reach the kid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Visibility {
    /// A wall is between them, or they are in different rows.
    #[default]
    Hidden = 0,
    /// A gap, a trap or a gate is between them. The guard sees the kid but does not advance.
    Obstructed = 1,
    /// Nothing is between them.
    Clear = 2,
}

/// The state of the guard's autocontrol and of its fight with the kid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct GuardState {
    /// Whether the guard can see and reach the kid. SDLPoP: `can_guard_see_kid`.
    #[doc(alias = "can_guard_see_kid")]
    pub visibility: Visibility,
    /// The index into `Rules::skills`. SDLPoP: `guard_skill`.
    #[doc(alias = "guard_skill")]
    pub skill: u16,
    /// The guard's color, which is stored in its spawn when the kid leaves. SDLPoP: `curr_guard_color`.
    #[doc(alias = "curr_guard_color")]
    pub color: u16,
    /// Whether there was a sound that the guard has not yet reacted to. SDLPoP: `is_guard_notice`.
    #[doc(alias = "is_guard_notice")]
    pub is_alerted: bool,
    /// The number of frames for which Jaffar does not draw the sword. SDLPoP: `guard_notice_timer`.
    #[doc(alias = "guard_notice_timer")]
    pub notice_timer: i16,
    /// The number of frames until the guard attacks again after a hit. SDLPoP: `guard_refrac`.
    #[doc(alias = "guard_refrac")]
    pub refractory_timer: u16,
    /// The number of frames for which `impblockprob` applies after the guard's strike was parried.
    /// SDLPoP: `justblocked`.
    #[doc(alias = "justblocked")]
    pub blocked_timer: u16,
    /// The number of frames for which the guard does not advance after the kid's strike. SDLPoP: `kid_sword_strike`.
    #[doc(alias = "kid_sword_strike")]
    pub kid_strike_timer: u16,
    /// Whether the kid has sheathed the sword on purpose. SDLPoP: `offguard`.
    #[doc(alias = "offguard")]
    pub is_kid_off_guard: bool,
    /// Whether the kid fell during the fight, so that the guard may follow. SDLPoP: `droppedout`.
    #[doc(alias = "droppedout")]
    pub has_kid_dropped: bool,
}
