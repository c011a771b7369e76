//! The coroutine in which SDLPoP's code runs.

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::context::Pause;

/// Runs one task at a time, and reuses its stack for the next.
#[derive(Default)]
pub struct MainLoop {
    coroutine: Option<Coroutine<(), Pause, (), DefaultStack>>,
    /// Whether the last pause was [`Pause::Frame`]. The other pauses are in hooks that must not return.
    is_resumable: bool,
}

impl MainLoop {
    /// Discards the current task, and runs `task` until it pauses. A task that returns gives [`Pause::GameOver`].
    ///
    /// # Safety
    /// A paused task is discarded without unwinding, so no value on its stack may rely on its destructor.
    pub unsafe fn start_task(&mut self, task: impl FnOnce(&Yielder<(), Pause>) + 'static) -> Pause {
        let stack = self.reset_coroutine().unwrap_or_default();
        self.coroutine = Some(Coroutine::with_stack(stack, move |yielder, ()| task(yielder)));
        self.is_resumable = true;
        self.resume_task()
    }

    /// Runs the task until its next pause. Panics unless the last pause was [`Pause::Frame`].
    #[inline]
    pub fn resume_task(&mut self) -> Pause {
        let coroutine = self.coroutine.as_mut().filter(|_| self.is_resumable);
        let pause = match coroutine.expect("the main loop is not paused between two frames").resume(()) {
            CoroutineResult::Yield(pause) => pause,
            CoroutineResult::Return(()) => Pause::GameOver,
        };
        self.is_resumable = matches!(pause, Pause::Frame);
        pause
    }

    fn reset_coroutine(&mut self) -> Option<DefaultStack> {
        let mut coroutine = self.coroutine.take()?;
        // SAFETY: the caller of `start_task` guaranteed that the task's destructors may be skipped.
        unsafe { coroutine.force_reset() };
        Some(coroutine.into_stack())
    }
}

impl Drop for MainLoop {
    fn drop(&mut self) {
        self.reset_coroutine();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Failure;

    fn run_until_quit() -> MainLoop {
        let mut main_loop = MainLoop::default();
        let task = |yielder: &Yielder<(), Pause>| {
            yielder.suspend(Pause::Frame);
            yielder.suspend(Pause::Failed(Failure::Quit));
        };
        // SAFETY: the task has no value with a destructor.
        assert_eq!(unsafe { main_loop.start_task(task) }, Pause::Frame);
        assert_eq!(main_loop.resume_task(), Pause::Failed(Failure::Quit));
        main_loop
    }

    #[test]
    fn a_new_task_can_start_after_quit() {
        // SAFETY: the task has no value with a destructor.
        assert_eq!(unsafe { run_until_quit().start_task(|yielder| yielder.suspend(Pause::Frame)) }, Pause::Frame);
    }

    #[test]
    #[should_panic(expected = "not paused between two frames")]
    fn resume_after_quit_panics() {
        run_until_quit().resume_task();
    }
}
