//! The list of commands and the list of events.

/// Derives an enum, its names and its parser from one list.
macro_rules! methods {
    ($(#[$doc:meta])* pub enum $kind:ident { $($variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum $kind { $($variant,)* }

        impl $kind {
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// `None` for a method that is not on the list.
            pub fn parse(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }

        impl AsRef<str> for $kind {
            fn as_ref(&self) -> &str { self.name() }
        }

        impl PartialEq<$kind> for String {
            fn eq(&self, method: &$kind) -> bool { self == method.name() }
        }
    };
}

methods! {
    /// A command that pillion itself sends.
    pub enum Command {
        BrowserGetVersion = "Browser.getVersion",
        BrowserSetDownloadBehavior = "Browser.setDownloadBehavior",
        DomDescribeNode = "DOM.describeNode",
        DomResolveNode = "DOM.resolveNode",
        DomSetFileInputFiles = "DOM.setFileInputFiles",
        DomDebuggerGetEventListeners = "DOMDebugger.getEventListeners",
        EmulationClearDeviceMetricsOverride = "Emulation.clearDeviceMetricsOverride",
        EmulationSetDeviceMetricsOverride = "Emulation.setDeviceMetricsOverride",
        EmulationSetEmulatedMedia = "Emulation.setEmulatedMedia",
        EmulationSetFocusEmulationEnabled = "Emulation.setFocusEmulationEnabled",
        EmulationSetLocaleOverride = "Emulation.setLocaleOverride",
        EmulationSetTimezoneOverride = "Emulation.setTimezoneOverride",
        EmulationSetTouchEmulationEnabled = "Emulation.setTouchEmulationEnabled",
        EmulationSetUserAgentOverride = "Emulation.setUserAgentOverride",
        ExtensionsLoadUnpacked = "Extensions.loadUnpacked",
        FetchContinueRequest = "Fetch.continueRequest",
        FetchContinueWithAuth = "Fetch.continueWithAuth",
        FetchDisable = "Fetch.disable",
        FetchEnable = "Fetch.enable",
        FetchFailRequest = "Fetch.failRequest",
        FetchFulfillRequest = "Fetch.fulfillRequest",
        FetchGetResponseBody = "Fetch.getResponseBody",
        FetchTakeResponseBodyAsStream = "Fetch.takeResponseBodyAsStream",
        InputDispatchDragEvent = "Input.dispatchDragEvent",
        InputDispatchKeyEvent = "Input.dispatchKeyEvent",
        InputDispatchMouseEvent = "Input.dispatchMouseEvent",
        InputImeSetComposition = "Input.imeSetComposition",
        InputInsertText = "Input.insertText",
        InputSetInterceptDrags = "Input.setInterceptDrags",
        IoClose = "IO.close",
        IoRead = "IO.read",
        LogClear = "Log.clear",
        LogDisable = "Log.disable",
        LogEnable = "Log.enable",
        NetworkDeleteCookies = "Network.deleteCookies",
        NetworkDisable = "Network.disable",
        NetworkEmulateNetworkConditionsByRule = "Network.emulateNetworkConditionsByRule",
        NetworkEnable = "Network.enable",
        NetworkGetAllCookies = "Network.getAllCookies",
        NetworkGetResponseBody = "Network.getResponseBody",
        NetworkOverrideNetworkState = "Network.overrideNetworkState",
        NetworkSetBypassServiceWorker = "Network.setBypassServiceWorker",
        NetworkSetCookies = "Network.setCookies",
        NetworkSetExtraHttpHeaders = "Network.setExtraHTTPHeaders",
        NetworkStreamResourceContent = "Network.streamResourceContent",
        PageAddScriptToEvaluateOnNewDocument = "Page.addScriptToEvaluateOnNewDocument",
        PageCaptureScreenshot = "Page.captureScreenshot",
        PageCreateIsolatedWorld = "Page.createIsolatedWorld",
        PageDisable = "Page.disable",
        PageEnable = "Page.enable",
        PageGetFrameTree = "Page.getFrameTree",
        PageGetLayoutMetrics = "Page.getLayoutMetrics",
        PageGetNavigationHistory = "Page.getNavigationHistory",
        PageHandleJavaScriptDialog = "Page.handleJavaScriptDialog",
        PageNavigate = "Page.navigate",
        PageNavigateToHistoryEntry = "Page.navigateToHistoryEntry",
        PagePrintToPdf = "Page.printToPDF",
        PageReload = "Page.reload",
        PageSetInterceptFileChooserDialog = "Page.setInterceptFileChooserDialog",
        PageSetLifecycleEventsEnabled = "Page.setLifecycleEventsEnabled",
        PageStartScreencast = "Page.startScreencast",
        PageStopLoading = "Page.stopLoading",
        PageStopScreencast = "Page.stopScreencast",
        RuntimeAddBinding = "Runtime.addBinding",
        RuntimeCallFunctionOn = "Runtime.callFunctionOn",
        RuntimeDiscardConsoleEntries = "Runtime.discardConsoleEntries",
        RuntimeEnable = "Runtime.enable",
        RuntimeEvaluate = "Runtime.evaluate",
        RuntimeGetIsolateId = "Runtime.getIsolateId",
        RuntimeReleaseObjectGroup = "Runtime.releaseObjectGroup",
        RuntimeRunIfWaitingForDebugger = "Runtime.runIfWaitingForDebugger",
        TargetActivateTarget = "Target.activateTarget",
        TargetAttachToTarget = "Target.attachToTarget",
        TargetCloseTarget = "Target.closeTarget",
        TargetCreateTarget = "Target.createTarget",
        TargetDetachFromTarget = "Target.detachFromTarget",
        TargetGetTargetInfo = "Target.getTargetInfo",
        TargetGetTargets = "Target.getTargets",
        TargetSetAutoAttach = "Target.setAutoAttach",
        TargetSetDiscoverTargets = "Target.setDiscoverTargets",
        WebMcpDisable = "WebMCP.disable",
        WebMcpEnable = "WebMCP.enable",
        WebMcpInvokeTool = "WebMCP.invokeTool",
    }
}

methods! {
    /// An event that pillion itself reads or reports.
    pub enum Event {
        BrowserDownloadProgress = "Browser.downloadProgress",
        BrowserDownloadWillBegin = "Browser.downloadWillBegin",
        FetchAuthRequired = "Fetch.authRequired",
        FetchRequestPaused = "Fetch.requestPaused",
        InputDragIntercepted = "Input.dragIntercepted",
        InspectorTargetCrashed = "Inspector.targetCrashed",
        InspectorTargetReloadedAfterCrash = "Inspector.targetReloadedAfterCrash",
        LogEntryAdded = "Log.entryAdded",
        NetworkLoadingFailed = "Network.loadingFailed",
        NetworkLoadingFinished = "Network.loadingFinished",
        NetworkRequestWillBeSent = "Network.requestWillBeSent",
        NetworkRequestWillBeSentExtraInfo = "Network.requestWillBeSentExtraInfo",
        NetworkResponseReceived = "Network.responseReceived",
        NetworkResponseReceivedExtraInfo = "Network.responseReceivedExtraInfo",
        NetworkWebSocketClosed = "Network.webSocketClosed",
        NetworkWebSocketCreated = "Network.webSocketCreated",
        NetworkWebSocketFrameReceived = "Network.webSocketFrameReceived",
        NetworkWebSocketFrameSent = "Network.webSocketFrameSent",
        NetworkWebSocketHandshakeResponseReceived = "Network.webSocketHandshakeResponseReceived",
        PageDomContentEventFired = "Page.domContentEventFired",
        PageDownloadWillBegin = "Page.downloadWillBegin",
        PageFileChooserOpened = "Page.fileChooserOpened",
        PageFrameAttached = "Page.frameAttached",
        PageFrameDetached = "Page.frameDetached",
        PageFrameNavigated = "Page.frameNavigated",
        PageFrameRequestedNavigation = "Page.frameRequestedNavigation",
        PageFrameStartedNavigating = "Page.frameStartedNavigating",
        PageFrameStoppedLoading = "Page.frameStoppedLoading",
        PageJavascriptDialogClosed = "Page.javascriptDialogClosed",
        PageJavascriptDialogOpening = "Page.javascriptDialogOpening",
        PageLifecycleEvent = "Page.lifecycleEvent",
        PageLoadEventFired = "Page.loadEventFired",
        PageNavigatedWithinDocument = "Page.navigatedWithinDocument",
        PageWindowOpen = "Page.windowOpen",
        RuntimeBindingCalled = "Runtime.bindingCalled",
        RuntimeConsoleApiCalled = "Runtime.consoleAPICalled",
        RuntimeExceptionThrown = "Runtime.exceptionThrown",
        RuntimeExecutionContextCreated = "Runtime.executionContextCreated",
        RuntimeExecutionContextDestroyed = "Runtime.executionContextDestroyed",
        RuntimeExecutionContextsCleared = "Runtime.executionContextsCleared",
        TargetAttachedToTarget = "Target.attachedToTarget",
        TargetDetachedFromTarget = "Target.detachedFromTarget",
        TargetCreated = "Target.targetCreated",
        TargetDestroyed = "Target.targetDestroyed",
        TargetInfoChanged = "Target.targetInfoChanged",
        WebMcpToolResponded = "WebMCP.toolResponded",
        WebMcpToolsAdded = "WebMCP.toolsAdded",
        WebMcpToolsRemoved = "WebMCP.toolsRemoved",
    }
}
