//! The game's random number generator.

/// A linear congruential generator. Torches and guards share it, so one missed torch update changes the next fight.
/// SDLPoP: `random_seed`.
#[doc(alias = "random_seed")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Random(pub u32);

impl Random {
    /// Returns a number from 0 to `max`, inclusive. SDLPoP: `prandom` (seg009).
    #[doc(alias = "prandom")]
    #[inline]
    pub fn generate_up_to(&mut self, max: u8) -> u8 {
        self.0 = self.0.wrapping_mul(214_013).wrapping_add(2_531_011);
        ((self.0 >> 16) % (u32::from(max) + 1)) as u8
    }

    /// Returns true with a probability of `probability` / 256.
    pub(crate) fn generate_bool(&mut self, probability: u16) -> bool {
        probability > self.generate_up_to(255).into()
    }
}
